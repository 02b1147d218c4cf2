// A small host for the tests of the C API, with its scripts in memory.
#pragma once

#include <bide/bide.h>

#ifdef __cplusplus
extern "C" {
#endif

// In main.cpp, which runs each test once as it is, and then with each allocation failing in turn. Checks do not count
// then, so a test must go on safely from any failure.

void check(int holds, const char* what, const char* file, int line);
/// Allocations may fail from here on.
void begin_starving(void);
/// How often `operator new` has been called, apart from script memory.
long heap_allocations(void);
void* test_allocate(void* user, size_t size, size_t alignment);
void test_deallocate(void* user, void* block, size_t size, size_t alignment);

typedef struct {
    const char* name;
    void (*run)(void);
} Test;

/// Each ends with a null.
extern const Test lifetime_tests[], native_tests[], value_tests[], save_tests[];

#define TEST(name) {#name, test_##name}
#define CHECK(condition) check((condition) ? 1 : 0, #condition, __FILE__, __LINE__)
#define OK(call) check((call) == BIDE_OK, #call, __FILE__, __LINE__)
#define FAILS(kind, call) check((call) == BIDE_ERROR_##kind, #call, __FILE__, __LINE__)
/// The lines printed since the last time, and the errors as `!kind`, joined by `|`.
#define LOGGED(host, expected) check_text(take_log(host), expected, __FILE__, __LINE__)
#define SAME(text, expected) check_text(text, expected, __FILE__, __LINE__)

typedef struct {
    int32_t health;
    float speed;
    uint8_t is_awake;
} Actor;

typedef struct {
    bide_vm* vm;
    bide_handle actor_class;
    bide_handle ticket;
    const char* names[32];
    const char* sources[32];
    size_t scripts;
    char log[1024];
    char taken[1024];
    char message[512];  ///< Of the last error that on_error was told.
} Host;

/// It has the class `Actor`, and the native `Ask`, which leaves its ticket in the host. `options` may be null.
void open_host(Host* host, const bide_options* options);
/// Checks that no handle is left.
void close_host(Host* host);

void add_script(Host* host, const char* name, const char* source);
void run(Host* host, const char* source);
void tick(Host* host);
void define(Host* host, const char* name, const char* parameters, bide_callback function);
void note(Host* host, const char* line);
const char* take_log(Host* host);
void check_text(const char* text, const char* expected, const char* file, int line);
int contains(const char* text, const char* part);

// These release their handle, and give text that is good until the next of them.
const char* take_text(Host* host, bide_value value);
const char* take_bytes(Host* host, bide_handle bytes);
const char* take_json(Host* host, bide_handle report);

/// A save of the VM as it is now, opened.
bide_handle save_of(Host* host);

#ifdef __cplusplus
}
#endif
