add_library(wavebrook_core STATIC
  dirac/band_coding.cc
  dirac/decoder.cc
  dirac/depth_choice.cc
  dirac/encoder.cc
  dirac/frame_reader.cc
  dirac/gop.cc
  dirac/linker.cc
  dirac/lookahead.cc
  dirac/motion_coding.cc
  dirac/picture_encoder.cc
  dirac/picture_syntax.cc
  dirac/plan.cc
  dirac/quantisers.cc
  dirac/rate_control.cc
  dirac/reconstruction.cc
  syntax/parse_unit.cc
  syntax/sequence_header.cc
  vc2/conformance.cc
  vc2/decoder.cc
  vc2/default_matrices.cc
  vc2/encoder.cc
  vc2/ffmpeg_rules.cc
  vc2/frame_reader.cc
  vc2/header_rules.cc
  vc2/picture_header.cc
  vc2/plan.cc
  vc2/unit_reader.cc)
target_link_libraries(wavebrook_core PUBLIC wavebrook_kernels)

add_library(wavebrook_library SHARED
  library/boundary.cc
  library/decoder.cc
  library/encoder.cc)
target_link_libraries(wavebrook_library PRIVATE wavebrook_core)
target_include_directories(wavebrook_library PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_definitions(wavebrook_library PRIVATE WAVEBROOK_VERSION="${PROJECT_VERSION}")
target_link_options(wavebrook_library PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/library/exports.map)
set_target_properties(wavebrook_library PROPERTIES
  OUTPUT_NAME wavebrook EXPORT_NAME wavebrook VERSION ${PROJECT_VERSION} SOVERSION 0)

pkg_check_modules(FFMPEG REQUIRED IMPORTED_TARGET libavformat libavcodec libavutil libswresample libswscale)
add_library(wavebrook_media STATIC
  media/clock_mender.cc
  media/coded_output.cc
  media/converter.cc
  media/ffmpeg.cc
  media/frame_index.cc
  media/image.cc
  media/input.cc
  media/labels.cc
  media/metadata.cc
  media/muxer.cc
  media/parallel_file.cc
  media/picture_output.cc
  media/pixel_format.cc
  media/raw_output.cc
  media/staged_file.cc
  media/track_converter.cc
  media/video_decoder.cc)
target_link_libraries(wavebrook_media PUBLIC wavebrook_core PRIVATE PkgConfig::FFMPEG)

add_library(wavebrook_pipeline STATIC
  pipeline/batch.cc
  pipeline/coded_video.cc
  pipeline/device_choice.cc
  pipeline/drawing.cc
  pipeline/encode.cc
  pipeline/encode_dirac.cc
  pipeline/encode_job.cc
  pipeline/encode_vc2.cc
  pipeline/filters.cc
  pipeline/format_choice.cc
  pipeline/frame_cache.cc
  pipeline/frame_loader.cc
  pipeline/inspect.cc
  pipeline/join.cc
  pipeline/lanes.cc
  pipeline/motion.cc
  pipeline/notices.cc
  pipeline/part_marks.cc
  pipeline/parts.cc
  pipeline/read_ahead.cc
  pipeline/render.cc
  pipeline/shot_loader.cc
  pipeline/shots.cc
  pipeline/source.cc
  pipeline/speed.cc
  pipeline/stereo.cc
  pipeline/transcode.cc
  pipeline/trial.cc
  pipeline/turning.cc)
target_link_libraries(wavebrook_pipeline PUBLIC wavebrook_media opencv::imgproc)

add_library(wavebrook_bench STATIC
  bench/bench.cc
  bench/codec_cases.cc
  bench/dirac_cases.cc
  bench/footage.cc
  bench/kernel_cases.cc
  bench/kernel_inputs.cc
  bench/kernels.cc)
target_link_libraries(wavebrook_bench PUBLIC wavebrook_pipeline)

add_library(wavebrook_preview STATIC
  preview/clip.cc
  preview/engine.cc
  preview/frame.cc
  preview/painting.cc
  preview/round_trip.cc
  preview/task.cc
  preview/to_rgb.cc)
target_link_libraries(wavebrook_preview PUBLIC wavebrook_pipeline)

# These call the code that does the work, and build much faster so.
foreach(target wavebrook_media wavebrook_pipeline wavebrook_bench wavebrook_preview)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
set_source_files_properties(preview/to_rgb.cc PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
