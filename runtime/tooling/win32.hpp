// The Windows API, as the libraries use it.
#pragma once

#include "runtime/api/win32.hpp"
