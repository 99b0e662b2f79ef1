// The prior distribution of one clean image, written out, so that the evidence of any single image
// is a sum over it at any noise. It fits in memory for the default grammar up to 5x5.
#pragma once

#include <vector>

#include "bitmap/cloud.hpp"
#include "program/grammar.hpp"
#include "support/stopping.hpp"

namespace gridmcmc {

class ImagePrior {
 public:
  // Throws TooLarge if the grammar draws too many images.
  ImagePrior(const Grammar& grammar, const StopFlag& stop);

  // P(image). Terms that together are provably below a billionth of it are left out.
  double chance(Observed image, double noise, const StopFlag& stop) const;

 private:
  class Builder;
  // The unions of every image of a first trace with every image of the traces that follow it.
  struct Product {
    Cloud first, rest;
  };

  Grid grid_;
  Cloud of_one_trace_;
  std::vector<Product> products_;
};

}  // namespace gridmcmc
