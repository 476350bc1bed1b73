#pragma once

// The parts of a model file that say how its data were read, and its lists of ids.

#include "io/model_archive.hpp"
#include "tenfill/tensor.hpp"

namespace tenfill {

/// Only what departs from the default is stored. Version 1 has fewer of these arrays.
void write_schema(const Schema& schema, bool is_version_1, ModelWriter& file);
Schema read_schema(const ModelReader& file, const Labels& labels);

void write_wide_text(const WideText& text, ModelWriter& file);
WideText read_wide_text(const ModelReader& file);

/// Whether NumPy, which pads every string to the longest, would waste much room on these.
bool pads_too_much(const std::vector<std::string>& texts);

/// As an array of str or, if that would be wasteful, as `NAME_utf8` and `NAME_ends`.
void write_texts(const std::string& name, const std::vector<std::string>& texts, ModelWriter& file);
bool has_texts(const ModelReader& file, const std::string& name);
std::vector<std::string> read_texts(const ModelReader& file, const std::string& name);

}  // namespace tenfill
