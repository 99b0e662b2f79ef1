#include "bindings/common.hpp"
#include "bitmap/kernels.hpp"

PYBIND11_MODULE(_core, module) {
  module.doc() = "The C++ core of gridmcmc. Private: use the functions of the package instead.";
  py::register_exception<gridmcmc::TooLarge>(module, "TooLarge");
  module.def("simd_paths", &gridmcmc::simd_paths);
  module.def("chosen_simd_path", &gridmcmc::chosen_simd_path);
  gridmcmc::bind_programs(module);
  gridmcmc::bind_sampler(module);
  gridmcmc::bind_exact(module);
  gridmcmc::bind_models(module);
  gridmcmc::bind_figure(module);
  gridmcmc::bind_rules(module);
  module.attr("scene_models") = py::dict();
  gridmcmc::bind_scene<8>(module);
  gridmcmc::bind_scene<16>(module);
  gridmcmc::bind_scene<32>(module);
}
