// The built-in measures of a thing or a line, and relations of two objects, by name.
//
// A relation is a measure too: the number of objects to which one has it.
// A test is a measure that is 0 or 1. That of a shape only tells equal shapes from different ones.
// The language that uses them, with its words and weights, is in Python.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "scene/things.hpp"

namespace gridmcmc::SCENE {

using Value = std::uint64_t;

struct Measure {
  std::function<Value(const Thing&)> of;
  bool heeds_place = false;  // otherwise it is the same wherever the thing lies
};

const std::map<std::string, Measure>& thing_measures();
// The ink behind those measures that are a shape.
const std::map<std::string, Board (*)(const Thing&)>& forms();
const std::map<std::string, Value (*)(const Line&)>& line_measures();
const std::map<std::string, bool (*)(const Thing&, const Thing&)>& relations();

}  // namespace gridmcmc::SCENE
