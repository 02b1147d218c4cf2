// A game that uses only the C API, for the soak.
#pragma once

#include <bide/bide.h>

namespace bide::faults {

class CGame {
public:
    CGame();
    ~CGame();
    CGame(const CGame&) = delete;
    CGame& operator=(const CGame&) = delete;

    /// Passes values to a script and back through a ticket, and perhaps saves and loads. Tells whether all went well,
    /// with no handle left over.
    bool play_round(bool loads);

private:
    bool deliver();
    bool save_and_load();

    bide_vm* vm_ = nullptr;
    bide_handle ticket_ = 0;
};

}  // namespace bide::faults
