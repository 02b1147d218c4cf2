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
if(NOT MSVC)
  # A pair of links that is written through a vector register reaches the next process late.
  set(bide_runtime_flags -fno-tree-slp-vectorize)
endif()
if(NOT WIN32 AND NOT APPLE)
  set(bide_api_flags -fno-semantic-interposition)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # It would guess what stands behind a virtual call, and so link fiber natives into every game.
  list(APPEND bide_api_flags -fno-devirtualize-speculatively)
endif()

# A section for each function lets a game's linker drop what the game never calls.
if(NOT WIN32)
  add_compile_options(-ffunction-sections -fdata-sections)
  if(APPLE)
    list(APPEND bide_link_flags LINKER:-dead_strip)
  else()
    list(APPEND bide_link_flags LINKER:--gc-sections)
  endif()
endif()

# What no script spends its time in is built smaller.
set(is_for_speed "$<OR:$<CONFIG:Release>,$<CONFIG:RelWithDebInfo>>")
if(NOT MSVC)
  set(bide_rare_flags "$<${is_for_speed}:-Os>")
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options("$<${is_for_speed}:SHELL:--param=max-inline-recursive-depth=0 --param=max-inline-recursive-depth-auto=0>")
  foreach(flag -fno-inline-functions --param=max-inline-insns-single=20 -freorder-blocks-algorithm=simple
      -fno-reorder-blocks-and-partition -fno-align-functions -fno-align-jumps)
    foreach(part syntax compiler save)
      list(APPEND bide_${part}_flags "$<${is_for_speed}:${flag}>")
    endforeach()
  endforeach()
endif()

if(BIDE_PORTABLE_DISPATCH)
  add_compile_definitions(BIDE_PORTABLE_DISPATCH)
endif()
