#include "tests/faults/c_game.hpp"

#include <cstddef>
#include <initializer_list>

namespace bide::faults {

CGame::CGame() {
    bide_options options{.size = sizeof options};
    options.loader = [](bide_vm* vm, void* /*user*/, bide_handle request, const char* /*name*/) {
        bide_answer(vm, request, "fn post(words) { return len(words) + Wait(); }", BIDE_TERMINATED, nullptr);
    };
    bide_vm_new(&options, &vm_);
    bide_native_definition wait{.size = sizeof wait, .name = "Wait", .user = &ticket_};
    wait.function = [](bide_vm* vm, void* ticket) { bide_ticket(vm, static_cast<bide_handle*>(ticket)); };
    bide_define_function(vm_, &wait);
}

CGame::~CGame() { bide_vm_free(&vm_); }

bool CGame::play_round(bool loads) {
    std::size_t held = 0;
    return deliver() && (!loads || save_and_load()) && bide_collect(vm_) == BIDE_OK &&
           bide_handles_held(vm_, &held) == BIDE_OK && held == 0;
}

// A call that fails gives the null handle, which fails the next.
bool CGame::deliver() {
    bide_value post = 0;
    bide_value words = 0;
    bide_value process = 0;
    bide_value result = 0;
    bide_handle report = 0;
    bide_find_function(vm_, "mail", "post", &post);
    bide_string(vm_, "four", BIDE_TERMINATED, &words);
    bide_call(vm_, BIDE_NIL, post, &words, 1, &process);
    bide_pending_locks(vm_, &report);
    bide_ticket_complete(vm_, ticket_, bide_number(3));
    bide_tick(vm_, 1);
    bide_process_result(vm_, process, &result);
    for (const bide_handle handle : {post, words, process, report, ticket_}) bide_release_later(vm_, handle);
    return result == bide_number(7);
}

bool CGame::save_and_load() {
    bide_handle bytes = 0;
    bide_handle save = 0;
    const void* data = nullptr;
    std::size_t size = 0;
    bide_save(vm_, nullptr, &bytes);
    bide_read_bytes(vm_, bytes, &data, &size);
    bide_save_open(vm_, data, size, 0, &save);
    return bide_load(vm_, save, nullptr, nullptr) == BIDE_OK && bide_release(vm_, bytes) == BIDE_OK &&
           bide_release(vm_, save) == BIDE_OK;
}

}  // namespace bide::faults
