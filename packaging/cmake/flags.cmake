# How Bide is compiled. These come after the game's flags, so they win: Bide needs exceptions and RTTI, scripts must
# compute the same everywhere, and a game's warnings are not about Bide. SHELL keeps CMake from dropping a repeated flag.
include(CheckCXXSymbolExists)

if(MSVC)
  add_compile_options(/w /utf-8 /bigobj /fp:precise "$<$<COMPILE_LANGUAGE:CXX>:SHELL:/EHsc /GR /permissive- /Zc:__cplusplus>")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_compile_options(/clang:-ffp-contract=off)
  else()
    add_compile_options(/Zc:preprocessor)
  endif()
else()
  add_compile_options("SHELL:-w -fno-fast-math -ffp-contract=off -fno-math-errno" "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-fexceptions -frtti>")
  # 32-bit x86 would otherwise compute with the x87, which rounds twice.
  check_cxx_symbol_exists(__i386__ cstddef BIDE_IS_X86)
  if(BIDE_IS_X86)
    add_compile_options("SHELL:-msse2 -mfpmath=sse")
  endif()
endif()

set(bide_link_flags "")
if(EMSCRIPTEN)
  add_compile_options(-fwasm-exceptions)
  # For a game in C, the linker must be told that there is C++.
  set(bide_link_flags -fwasm-exceptions -sDEFAULT_TO_CXX)
elseif(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # An unoptimised batch has more sections than the usual format holds.
  add_compile_options(-Wa,-mbig-obj)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # These passes merge the handlers' jumps into one, which the processor then predicts badly.
  set(bide_vm_flags -fno-gcse -fno-crossjumping -fno-tree-vectorize)
elseif(NOT MSVC)
  set(bide_vm_flags -fno-tree-vectorize)
endif()
if(NOT WIN32 AND NOT APPLE)
  set(bide_api_flags -fno-semantic-interposition -fvisibility-inlines-hidden)
endif()
if(BIDE_PORTABLE_DISPATCH)
  add_compile_definitions(BIDE_PORTABLE_DISPATCH)
endif()
