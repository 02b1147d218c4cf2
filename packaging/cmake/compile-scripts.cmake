# bide_compile_scripts(TARGET FOLDER [HOST file] [NAME symbol]) compiles the scripts of a root into a game.
# See docs/embedding/compiled.md.

# The function keeps these policies, whatever version the game asks for.
cmake_policy(PUSH)
cmake_policy(VERSION 3.16...3.31)

function(bide_compile_scripts target folder)
  cmake_parse_arguments(PARSE_ARGV 2 given "" "HOST;NAME" "")
  if(DEFINED given_UNPARSED_ARGUMENTS OR DEFINED given_KEYWORDS_MISSING_VALUES OR NOT TARGET "${target}")
    message(FATAL_ERROR "Expected bide_compile_scripts(TARGET FOLDER [HOST file] [NAME symbol]), after the target is made.")
  endif()
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "bide_compile_scripts needs CMake 3.21.")
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "bide_compile_scripts makes C++, so add CXX to the languages of your project().")
  endif()
  get_filename_component(folder "${folder}" ABSOLUTE)
  if(NOT IS_DIRECTORY "${folder}")
    message(FATAL_ERROR "bide_compile_scripts: ${folder} is not a folder.")
  endif()

  get_property(installed GLOBAL PROPERTY BIDE_COMMAND_FOLDER)
  find_program(BIDE_COMMAND bide HINTS ${installed} NO_CMAKE_FIND_ROOT_PATH DOC "A bide command that runs on this machine")
  if(NOT EXISTS "${BIDE_COMMAND}")
    message(FATAL_ERROR "bide_compile_scripts needs the bide command, which CMake does not build. Install one of the "
                        "library's version for this machine, or give its whole path as -DBIDE_COMMAND=PATH.")
  endif()

  if(NOT DEFINED given_NAME)
    set(given_NAME bide_compiled_scripts)
  endif()
  set(options --name "${given_NAME}")
  if(DEFINED given_HOST)
    get_filename_component(host "${given_HOST}" ABSOLUTE)
    list(APPEND options --host "${host}")
  endif()
  set(part ${target}-${given_NAME})
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${part}.cpp")
  add_custom_command(
    OUTPUT "${source}"
    COMMAND "${BIDE_COMMAND}" native "${folder}" --root "${folder}" ${options} -o "${source}" --depfile "${source}.d"
    # With Make, CMake adds each depfile to this list, so a script that was removed would have every build compile again.
    COMMAND "${CMAKE_COMMAND}" -E rm -f "CMakeFiles/${part}.dir/compiler_depend.internal"
    DEPENDS "${BIDE_COMMAND}"
    DEPFILE "${source}.d"
    VERBATIM)

  # A target of its own keeps the game's flags, batches and precompiled headers away. Its options follow the folder's.
  add_library(${part} OBJECT "${source}")
  target_compile_features(${part} PRIVATE cxx_std_17)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF CXX_CLANG_TIDY "" CXX_SCAN_FOR_MODULES OFF)
  if(MSVC)
    target_compile_options(${part} PRIVATE "SHELL:/w /bigobj /fp:precise" "$<$<CXX_COMPILER_ID:Clang>:/clang:-ffp-contract=off>")
  else()
    target_compile_options(${part} PRIVATE "SHELL:-w -fno-fast-math -ffp-contract=off -fno-math-errno")
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(__i386__ cstddef BIDE_IS_X86)
    if(BIDE_IS_X86)
      target_compile_options(${part} PRIVATE "SHELL:-msse2 -mfpmath=sse")
    endif()
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
  add_dependencies(${target} ${part})
endfunction()

cmake_policy(POP)
