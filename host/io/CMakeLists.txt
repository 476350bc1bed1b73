tenfill_host_library(tenfill_io
  # Bytes and lines
  byte_source.cpp chunk_reader.cpp correction_arrays.cpp read_chunks.cpp records.cpp unicode.cpp unpack.cpp
  # The format of a table
  declaration.cpp long_columns.cpp looks_wide.cpp settle_schema.cpp table_file.cpp table_format.cpp
  table_header.cpp table_sample.cpp table_top.cpp wide_columns.cpp
  # Its rows
  entry_store.cpp ids.cpp joined_column.cpp missing_marks.cpp parse_id.cpp row_kind.cpp signs.cpp
  table_parser.cpp table_parts.cpp values.cpp
  # Readers
  align_features.cpp array_collector.cpp libsvm_parser.cpp read_array.cpp read_dense_text.cpp read_libsvm.cpp
  read_table.cpp read_tensor.cpp table_builder.cpp to_tensor.cpp
  # Writers
  fill.cpp fill_wide.cpp ktensor.cpp output_file.cpp output_kind.cpp wide_rows.cpp write_blocks.cpp
  write_columns.cpp
  # Model files
  hinge_model_file.cpp member_arrays.cpp model_archive.cpp model_file.cpp model_version_1.cpp npy.cpp
  observed_arrays.cpp schema_arrays.cpp zip_archive.cpp)
target_include_directories(tenfill_io SYSTEM PRIVATE ${LIBZIP_INCLUDE_DIR})
target_link_libraries(tenfill_io
  PUBLIC tenfill_data tenfill_model
  PRIVATE LibArchive::LibArchive BZip2::BZip2 LibLZMA::LibLZMA ${ZSTD_LIBRARY} ZLIB::ZLIB
          ${LIBZIP_LIBRARY} nlohmann_json::nlohmann_json)
target_compile_definitions(tenfill_io PRIVATE ZLIB_CONST)
