// What all the binding files share. This folder is the only one that includes pybind11.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bindings/gil.hpp"
#include "bitmap/geometry.hpp"
#include "program/concept.hpp"
#include "support/crew.hpp"
#include "support/log_math.hpp"

namespace py = pybind11;

namespace pybind11::detail {

// A program crosses to Python as an int.
template <>
struct type_caster<gridmcmc::Program> {
  PYBIND11_TYPE_CASTER(gridmcmc::Program, const_name("int"));

  bool load(handle source, bool convert) {
    make_caster<std::uint64_t> codes;
    if (!codes.load(source, convert)) return false;
    value.codes = codes;
    return true;
  }
  static handle cast(gridmcmc::Program program, return_value_policy, handle) {
    return PyLong_FromUnsignedLongLong(program.codes);
  }
};

// A wide board is an int too, with the same bit for each cell.
template <int side>
struct type_caster<gridmcmc::WideBoard<side>> {
  PYBIND11_TYPE_CASTER(gridmcmc::WideBoard<side>, const_name("int"));

  bool load(handle source, bool) {
    if (!isinstance<int_>(source)) return false;
    const std::string packed = bytes(source.attr("to_bytes")(sizeof value, "little"));
    std::memcpy(&value, packed.data(), sizeof value);
    return true;
  }
  static handle cast(const gridmcmc::WideBoard<side>& board, return_value_policy, handle) {
    const bytes packed(reinterpret_cast<const char*>(&board), sizeof board);
    return int_(0).attr("from_bytes")(packed, "little").release();
  }
};

// An observed image comes from Python as its ink, or as a tuple of its ink and its hidden cells.
template <class Board>
struct type_caster<gridmcmc::ObservedOn<Board>> {
  PYBIND11_TYPE_CASTER(gridmcmc::ObservedOn<Board>, const_name("int | tuple[int, int]"));

  bool load(handle source, bool convert) {
    using Pair = std::pair<Board, Board>;
    make_caster<Pair> pair;
    const object cells = isinstance<tuple>(source) ? reinterpret_borrow<object>(source)
                                                   : object(pybind11::make_tuple(source, 0));
    if (!pair.load(cells, convert)) return false;
    std::tie(value.ink, value.hidden) = cast_op<Pair>(std::move(pair));
    return true;
  }
};

// Plain records of two fields cross to Python as tuples.
template <class Record>
struct record_caster {
  PYBIND11_TYPE_CASTER(Record, const_name("tuple"));

  static handle cast(const Record& record, return_value_policy, handle) {
    const auto& [first, second] = record;
    return py::make_tuple(first, second).release();
  }
};

template <>
struct type_caster<gridmcmc::WeightedProgram> : record_caster<gridmcmc::WeightedProgram> {};
template <>
struct type_caster<gridmcmc::Concept> : record_caster<gridmcmc::Concept> {};
template <>
struct type_caster<gridmcmc::LogEstimate> : record_caster<gridmcmc::LogEstimate> {};

}  // namespace pybind11::detail

namespace gridmcmc {

using namespace py::literals;
using Images = std::vector<Bitboard>;
using Examples = std::vector<Observed>;

inline void check_count(std::size_t count) {
  if (count > 10'000'000) throw std::invalid_argument("ask for at most ten million at a time");
}

template <class Value>
py::array_t<Value> to_array(const std::vector<Value>& values) {
  return py::array_t<Value>(static_cast<py::ssize_t>(values.size()), values.data());
}

inline py::array_t<std::uint64_t> to_array(const std::vector<Program>& programs) {
  std::vector<std::uint64_t> codes;
  for (Program program : programs) codes.push_back(program.codes);
  return to_array(codes);
}

void bind_programs(py::module_& module);
void bind_sampler(py::module_& module);
void bind_exact(py::module_& module);
void bind_models(py::module_& module);
void bind_figure(py::module_& module);
void bind_rules(py::module_& module);
template <int side>
void bind_scene(py::module_& module);
template <>
void bind_scene<8>(py::module_& module);
template <>
void bind_scene<16>(py::module_& module);
template <>
void bind_scene<32>(py::module_& module);

}  // namespace gridmcmc
