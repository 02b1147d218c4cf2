// Everything that a host needs to embed Bide. Start reading at vm.hpp.
#pragma once

#include "bide/binding.hpp"
#include "bide/call.hpp"
#include "bide/convert.hpp"
#include "bide/error.hpp"
#include "bide/files.hpp"
#include "bide/info.hpp"
#include "bide/options.hpp"
#include "bide/save.hpp"
#include "bide/value.hpp"
#include "bide/vm.hpp"
