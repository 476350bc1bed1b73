tenfill_host_library(tenfill_io
  byte_source.cpp chunk_reader.cpp read_chunks.cpp records.cpp unicode.cpp
  declaration.cpp entry_store.cpp ids.cpp read_array.cpp read_table.cpp read_tensor.cpp signs.cpp
  table_builder.cpp table_format.cpp table_parser.cpp table_sample.cpp to_tensor.cpp values.cpp
  libsvm_parser.cpp read_libsvm.cpp
  fill.cpp ktensor.cpp output_file.cpp write_blocks.cpp write_columns.cpp
  hinge_model_file.cpp member_arrays.cpp observed_arrays.cpp
  model_archive.cpp model_file.cpp model_version_1.cpp npy.cpp zip_archive.cpp)
target_include_directories(tenfill_io SYSTEM PRIVATE ${LIBZIP_INCLUDE_DIR})
target_link_libraries(tenfill_io PUBLIC tenfill_data tenfill_model
                      PRIVATE ZLIB::ZLIB ${LIBZIP_LIBRARY} nlohmann_json::nlohmann_json)
target_compile_definitions(tenfill_io PRIVATE ZLIB_CONST)
