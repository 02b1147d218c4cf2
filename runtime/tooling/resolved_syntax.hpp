// What the compiler hangs on the syntax: symbols, and the VM's values, functions and scripts that they stand for.
// A tool only reads them. The VM's words for a type and for a wrong count of arguments come with them.
#pragma once

#include "compiler/resolve/symbols.hpp"
#include "vm/operations.hpp"
#include "vm/structure.hpp"
