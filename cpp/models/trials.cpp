#include "models/trials.hpp"

#include "program/render.hpp"

namespace gridmcmc {

Trial draw_program_trial(const Grammar& grammar, Random& random) {
  return trial_from([&] { return grammar.draw_program(random); },
                    [&](Program program) { return render(grammar, program, random); });
}

}  // namespace gridmcmc
