// Bide for hosts that call C. It is C99, and a stable ABI. docs/embedding/c.md is the guide, and says who owns what.
//
// - A function gives BIDE_OK or the kind of its error, which bide_last_error describes. A null, stale, released or
//   foreign handle, or one of the wrong kind, is an error. Nothing unwinds through the caller.
// - Results go to the last parameters. Any of those may be null, and they are zero after a failure.
// - A name ends in NUL. Other text has a size in bytes, or BIDE_TERMINATED. All is UTF-8, and is copied.
// - Text that Bide gives has a size, and also ends in NUL.
// - Zero a struct of options, and set its `size` to its `sizeof`. Zero is the default of every other field.
// - A VM belongs to one thread at a time, but for the functions that say "on any thread".
//
// Each function does as its namesake in vm.hpp, value.hpp or call.hpp, which lists its errors.
#ifndef BIDE_BIDE_H
#define BIDE_BIDE_H

#include <stddef.h>
#include <stdint.h>

// On Windows, a host of the DLL may define BIDE_SHARED.
#if defined(_WIN32) && defined(BIDE_BUILDING_SHARED)
#define BIDE_API __declspec(dllexport)
#elif defined(_WIN32) && defined(BIDE_SHARED)
#define BIDE_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define BIDE_API __attribute__((visibility("default")))
#else
#define BIDE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/// Rises with each release that adds to this header. None takes anything away.
#define BIDE_ABI_VERSION 1
/// That of the library, which must be no lower than the host's.
BIDE_API uint32_t bide_abi_version(void);

typedef struct bide_vm bide_vm;

/// Stands for a value, a ticket, a class, bytes, a save, a load, a history, a report or a request. Zero is null.
typedef uint64_t bide_handle;
/// A handle to a script value. Nil, Bools and Numbers belong to no VM, never go stale and need no release.
typedef bide_handle bide_value;

#define BIDE_NIL ((bide_value)1)
#define BIDE_FALSE ((bide_value)2)
#define BIDE_TRUE ((bide_value)3)

/// The size of text that ends in NUL.
#define BIDE_TERMINATED ((size_t)-1)
/// For a limit whose default is not "none".
#define BIDE_UNLIMITED UINT64_MAX
/// An address as the pointer of an Object.
#define BIDE_POINTER(address) ((uint64_t)(uintptr_t)(address))

// Errors.

/// A later release may add kinds.
typedef int32_t bide_status;
enum {
    BIDE_OK = 0,
    BIDE_ERROR_OTHER = 1,  ///< Such as a kind that a script has thrown.
    BIDE_ERROR_USAGE = 2,
    BIDE_ERROR_MEMORY = 3,
    BIDE_ERROR_TYPE = 4,
    BIDE_ERROR_INDEX = 5,
    BIDE_ERROR_ARGUMENT = 6,
    BIDE_ERROR_STACK = 7,
    BIDE_ERROR_GONE = 8,
    BIDE_ERROR_STOWED = 9,
    BIDE_ERROR_LOCK = 10,
    BIDE_ERROR_ASSERT = 11,
    BIDE_ERROR_SCRIPT = 12,
    BIDE_ERROR_NATIVE = 13,
    BIDE_ERROR_BUDGET = 14,
    BIDE_ERROR_COMPILE = 15,
    BIDE_ERROR_SAVE = 16,
    BIDE_ERROR_BUNDLE = 17,
    BIDE_ERROR_FILE = 18,
    BIDE_ERROR_TRANSLATION = 19
};

/// Bide fills this in. No text of it is null.
typedef struct bide_error {
    uint32_t size;
    bide_status status;
    uint64_t process;  ///< The number of the process that failed, or 0.
    const char* kind;
    const char* message;
    size_t message_size;
    const char* text;  ///< For a person: place, message, source line and trace. It ends in a newline.
    size_t text_size;
} bide_error;

/// Why the last call that failed did so. It is never null, and is good until another fails.
BIDE_API const bide_error* bide_last_error(const bide_vm* vm);
/// The trace and the diagnostics of the last error, or of the one that `on_error` is being told.
BIDE_API bide_status bide_error_report(bide_vm* vm, const bide_error* error, bide_handle* report);

// The VM.

/// A native, a handler, or any other function of the host's that takes only its own data.
typedef void (*bide_callback)(bide_vm* vm, void* user);
/// Frees the host's data. It is called once: as the VM is closed, or at once if the call that was given it fails.
typedef void (*bide_free_user)(void* user);
/// Gives non-zero while work in slices may go on.
typedef int32_t (*bide_has_time)(bide_vm* vm, void* user);

enum { BIDE_LIST_EVERY_OPTION = 1, BIDE_NO_OPTIMISE = 2, BIDE_COLLECTOR_STRESS = 4 };

/// The output of `bide native` defines this, unless `--name` gave it another name.
const struct bide_compiled* bide_compiled_scripts(void);

/// See options.hpp. What a callback is passed lives until it returns.
typedef struct bide_options {
    uint32_t size;
    uint32_t flags;
    uint64_t seed;
    uint64_t step_budget;  ///< 10,000,000 by default, or BIDE_UNLIMITED.
    uint64_t tick_budget;
    uint64_t memory_cap;
    uint64_t call_depth;
    uint64_t save_size;

    void* user;  ///< For every function below.
    bide_free_user free_user;

    /// Finds a script or a catalogue, and calls bide_answer or bide_refuse. It must not otherwise use the VM.
    void (*loader)(bide_vm* vm, void* user, bide_handle request, const char* name);
    const char* directory;  ///< In place of a loader, the folder that holds the scripts.
    const void* bundle;     ///< What `bide pack` made.
    size_t bundle_size;

    void (*on_print)(bide_vm* vm, void* user, const char* line, size_t size);
    /// Gets each uncaught script error and each `usage` error. If no VM can be made, it is told why, with a null `vm`.
    void (*on_error)(bide_vm* vm, void* user, const bide_error* error);
    void (*on_end)(bide_vm* vm, void* user, bide_value process);
    /// Gets a trace for Perfetto in pieces, the last as the VM is closed.
    void (*on_trace)(void* user, const char* piece, size_t size);

    /// For script memory. Set both or neither.
    void* (*allocate)(void* user, size_t size, size_t alignment);
    void (*deallocate)(void* user, void* block, size_t size, size_t alignment);

    const char* source_language;
    /// In place of catalogues. It calls bide_answer if it has a wording, and must not otherwise use the VM.
    void (*translate)(bide_vm* vm, void* user, bide_handle request, const char* language, const char* id,
                      const char* script, const char* wording, size_t wording_size);

    const struct bide_compiled* compiled;  ///< What bide_compiled_scripts gives.
} bide_options;

/// `options` may be null, and `vm` may not.
BIDE_API bide_status bide_vm_new(const bide_options* options, bide_vm** vm);
/// Frees all that the VM holds, and calls each `free_user`. The pointer stays good, and calls on it are `usage` errors,
/// but for closing and releasing, which do nothing. Errors: `usage` inside a callback, or during bide_work.
BIDE_API bide_status bide_vm_close(bide_vm* vm);
/// Closes it, frees the rest, and sets the pointer to null. A copy of the pointer then dangles, and cannot be checked.
BIDE_API bide_status bide_vm_free(bide_vm** vm);
BIDE_API bide_status bide_vm_user(bide_vm* vm, void** user);

/// These two are for any thread, and leave the last error alone. `path` may be null: it is what errors call the file.
BIDE_API bide_status bide_answer(bide_vm* vm, bide_handle request, const char* text, size_t size, const char* path);
BIDE_API bide_status bide_refuse(bide_vm* vm, bide_handle request, const char* reason);

BIDE_API bide_status bide_tick(bide_vm* vm, double seconds);
BIDE_API bide_status bide_run_ready(bide_vm* vm);
BIDE_API bide_status bide_idle(bide_vm* vm, int32_t* is_idle);
/// A group's clock, or for BIDE_NIL the game's.
BIDE_API bide_status bide_clock(bide_vm* vm, bide_value group, uint64_t* ticks, double* seconds);
BIDE_API bide_status bide_set_language(bide_vm* vm, const char* language);
BIDE_API bide_status bide_collect(bide_vm* vm);
BIDE_API bide_status bide_collect_while(bide_vm* vm, bide_has_time has_time, void* user);
BIDE_API bide_status bide_memory_used(bide_vm* vm, size_t* bytes);

// Handles.

/// Each handle that comes back through a last parameter is released once, even if a load has made it stale.
BIDE_API bide_status bide_release(bide_vm* vm, bide_handle handle);
/// The same on any thread, as from a finalizer. It leaves the last error alone. Bytes, a save and a load are freed at
/// once, and anything else by the next bide_tick, bide_run_ready or bide_collect, which ignores a bad handle.
BIDE_API bide_status bide_release_later(bide_vm* vm, bide_handle handle);
/// Another handle to the same thing, as for an argument that must outlast its call.
BIDE_API bide_status bide_copy(bide_vm* vm, bide_handle handle, bide_handle* copy);
/// A handle in `vm` to the bytes, the save or the history that `handle` is in `from`. Both must be this thread's.
BIDE_API bide_status bide_share(bide_vm* vm, bide_vm* from, bide_handle handle, bide_handle* shared);
/// How many handles are yet to be released, to find a leak.
BIDE_API bide_status bide_handles_held(bide_vm* vm, size_t* count);

// Values.

typedef int32_t bide_type;
enum {
    BIDE_TYPE_NIL = 0,
    BIDE_TYPE_BOOL = 1,
    BIDE_TYPE_NUMBER = 2,
    BIDE_TYPE_STRING = 3,
    BIDE_TYPE_LIST = 4,
    BIDE_TYPE_MAP = 5,
    BIDE_TYPE_FUNCTION = 6,
    BIDE_TYPE_PROCESS = 7,
    BIDE_TYPE_OBJECT = 8,
    BIDE_TYPE_INSTANCE = 9,
    BIDE_TYPE_VEC = 10,
    BIDE_TYPE_TEXT = 11,
    BIDE_TYPE_GROUP = 12
};

BIDE_API bide_value bide_bool(int32_t truth);
BIDE_API bide_value bide_number(double number);
/// Errors: `argument` beyond 2^53.
BIDE_API bide_status bide_integer(bide_vm* vm, int64_t integer, bide_value* value);
BIDE_API bide_status bide_string(bide_vm* vm, const char* text, size_t size, bide_value* string);
/// Of two or three parts.
BIDE_API bide_status bide_vec(bide_vm* vm, const double* parts, size_t count, bide_value* vec);
BIDE_API bide_status bide_list(bide_vm* vm, const bide_value* items, size_t count, bide_value* list);
BIDE_API bide_status bide_map(bide_vm* vm, bide_value* map);
BIDE_API bide_status bide_instance(bide_vm* vm, const char* script, const char* name, bide_value* instance);

BIDE_API bide_status bide_type_of(bide_vm* vm, bide_value value, bide_type* type);
/// As `==` in a script. Two handles to one value are not the same number.
BIDE_API bide_status bide_equal(bide_vm* vm, bide_value left, bide_value right, int32_t* is_equal);
BIDE_API bide_status bide_read_bool(bide_vm* vm, bide_value value, int32_t* truth);
BIDE_API bide_status bide_read_number(bide_vm* vm, bide_value value, double* number);
BIDE_API bide_status bide_read_integer(bide_vm* vm, bide_value value, int64_t* integer);
/// A String, or a Text as it is shown now. It is good until the handle is released, or is read in another language.
BIDE_API bide_status bide_read_string(bide_vm* vm, bide_value value, const char** text, size_t* size);
/// `parts` has room for three. The third of two is 0.
BIDE_API bide_status bide_read_vec(bide_vm* vm, bide_value value, double* parts, size_t* count);
/// The String that `str` gives.
BIDE_API bide_status bide_str(bide_vm* vm, bide_value value, bide_value* string);
/// The name of an instance's struct, of an Object's class or of a group, as a String.
BIDE_API bide_status bide_name_of(bide_vm* vm, bide_value value, bide_value* string);
BIDE_API bide_status bide_text_id(bide_vm* vm, bide_value text, bide_value* string);
BIDE_API bide_status bide_text_tags(bide_vm* vm, bide_value text, bide_value* list);

BIDE_API bide_status bide_size(bide_vm* vm, bide_value value, size_t* size);
BIDE_API bide_status bide_get(bide_vm* vm, bide_value container, bide_value key, bide_value* item);
BIDE_API bide_status bide_set(bide_vm* vm, bide_value container, bide_value key, bide_value item);
/// The same with a String for the key.
BIDE_API bide_status bide_get_field(bide_vm* vm, bide_value container, const char* name, bide_value* item);
BIDE_API bide_status bide_set_field(bide_vm* vm, bide_value container, const char* name, bide_value item);
BIDE_API bide_status bide_push(bide_vm* vm, bide_value list, bide_value item);
BIDE_API bide_status bide_remove(bide_vm* vm, bide_value map, bide_value key);
BIDE_API bide_status bide_keys(bide_vm* vm, bide_value container, bide_value* list);

BIDE_API bide_status bide_global(bide_vm* vm, const char* name, bide_value* value);
BIDE_API bide_status bide_set_global(bide_vm* vm, const char* name, bide_value value);

/// Keeps a value alive, and in every save, under a number that outlasts a load.
BIDE_API bide_status bide_keep(bide_vm* vm, bide_value value, uint64_t* number);
BIDE_API bide_status bide_kept(bide_vm* vm, uint64_t number, bide_value* value);
BIDE_API bide_status bide_release_kept(bide_vm* vm, uint64_t number);

// Definitions. See dynamic.hpp, which has the notation for parameters and types. One that fails defines nothing.

enum { BIDE_NEVER_LOCKS = 1, BIDE_OVERLOAD = 2, BIDE_REPEATABLE = 4, BIDE_NOT_REPEATABLE = 8 };

typedef struct bide_native_definition {
    uint32_t size;
    uint32_t flags;
    const char* name;
    const char* parameters;  ///< Such as "sprite: Sprite, x: Number, speed: Number = 1", or "..." for any.
    const char* result;
    const char* doc;
    bide_callback function;
    bide_callback on_cancel;
    bide_callback on_resume;
    bide_callback on_skip;
    void* user;
    bide_free_user free_user;
} bide_native_definition;

enum { BIDE_BY_ID = 1 };

typedef struct bide_class_definition {
    uint32_t size;
    uint32_t flags;
    bide_handle base;  ///< Or 0. An object has the same pointer as either class.
    const char* name;
    const char* doc;
    size_t object_size;  ///< Of one, if it is known by its address. Properties with an offset need it.
    /// Tells whether an entity exists, before its id becomes an Object. It must not use the VM.
    int32_t (*exists)(void* user, uint64_t id);
    void* user;
    bide_free_user free_user;
} bide_class_definition;

enum { BIDE_FIELD = 1, BIDE_READ_ONLY = 2 };

typedef struct bide_property_definition {
    uint32_t size;
    uint32_t flags;
    const char* name;
    const char* type;
    const char* doc;
    bide_callback get;  ///< Its argument 0 is the Object.
    bide_callback set;  ///< Its argument 1 is the value. Without one, scripts can only read.
    size_t offset;      ///< With BIDE_FIELD and neither function, where the object holds it.
    void* user;
    bide_free_user free_user;
} bide_property_definition;

BIDE_API bide_status bide_define_function(bide_vm* vm, const bide_native_definition* definition);
/// A class's handle is good for as long as its VM, through any load, and needs no release.
BIDE_API bide_status bide_define_class(bide_vm* vm, const bide_class_definition* definition, bide_handle* type);
/// The Object is argument 0, and is not among the `parameters`.
BIDE_API bide_status bide_define_method(bide_vm* vm, bide_handle type, const bide_native_definition* definition);
BIDE_API bide_status bide_define_property(bide_vm* vm, bide_handle type, const bide_property_definition* definition);
/// `doc` may be null.
BIDE_API bide_status bide_define_constant(bide_vm* vm, const char* name, bide_value value, const char* doc);
/// On a class, or for BIDE_NIL a global one. `payload` is a type. It and `doc` may be null.
BIDE_API bide_status bide_define_event(bide_vm* vm, bide_handle type, const char* name, const char* payload,
                                       const char* doc);
BIDE_API bide_status bide_dialogue_functions(bide_vm* vm, const char* line, const char* choose);
/// All that is defined, as JSON for `bide run --host` and the other tools.
BIDE_API bide_status bide_describe(bide_vm* vm, bide_handle* bytes);

// Inside a native, a handler or a property. Elsewhere these are `usage` errors. What goes wrong in one is thrown in the
// script once the native returns, and the first failure wins.
//
// The arguments have been checked against the parameters. One that was left out is nil. Reading one as another type
// gives zero or "", and fails the call. What these give is lent until the native returns.

BIDE_API size_t bide_argument_count(bide_vm* vm);
/// BIDE_TYPE_NIL for a gone Object too.
BIDE_API bide_type bide_argument_type(bide_vm* vm, size_t index);
BIDE_API bide_value bide_argument(bide_vm* vm, size_t index);
BIDE_API int32_t bide_argument_bool(bide_vm* vm, size_t index);
BIDE_API double bide_argument_number(bide_vm* vm, size_t index);
BIDE_API int64_t bide_argument_integer(bide_vm* vm, size_t index);
BIDE_API const char* bide_argument_string(bide_vm* vm, size_t index, size_t* size);
/// An Object's id or address, and zero for nil or a gone one. Only its parameter's type says what class it has.
BIDE_API uint64_t bide_argument_id(bide_vm* vm, size_t index);
BIDE_API void* bide_argument_address(bide_vm* vm, size_t index);
/// In a resume handler, what opened the lock.
BIDE_API bide_value bide_payload(bide_vm* vm);
/// The process that made the call.
BIDE_API bide_value bide_caller(bide_vm* vm);
BIDE_API int32_t bide_can_lock(bide_vm* vm);
BIDE_API int32_t bide_skipping(bide_vm* vm);

/// The host still has its handle afterwards.
BIDE_API bide_status bide_give(bide_vm* vm, bide_value result);
BIDE_API bide_status bide_give_number(bide_vm* vm, double result);
BIDE_API bide_status bide_give_string(bide_vm* vm, const char* text, size_t size);
BIDE_API bide_status bide_give_object(bide_vm* vm, bide_handle type, uint64_t pointer);
/// Has the script throw once the native returns. A null `kind` is `native`.
BIDE_API bide_status bide_fail(bide_vm* vm, const char* kind, const char* message, size_t size);

/// Locks until the event is raised globally, or on the object.
BIDE_API bide_status bide_lock(bide_vm* vm, const char* event);
BIDE_API bide_status bide_lock_on(bide_vm* vm, bide_handle type, uint64_t pointer, const char* event);
BIDE_API bide_status bide_wait(bide_vm* vm, double seconds);
BIDE_API bide_status bide_wait_ticks(bide_vm* vm, uint64_t ticks);
/// Locks until the ticket is used. Its handle is the host's to release, used or not.
BIDE_API bide_status bide_ticket(bide_vm* vm, bide_handle* ticket);

// Events and tickets.

BIDE_API bide_status bide_raise(bide_vm* vm, const char* event, bide_value payload);
BIDE_API bide_status bide_raise_on(bide_vm* vm, bide_handle type, uint64_t pointer, const char* event,
                                   bide_value payload);
/// Whether a lock, a listener or an inbox waits for the event on that object. If not, a raise would reach nobody.
BIDE_API bide_status bide_is_awaited(bide_vm* vm, bide_handle type, uint64_t pointer, const char* event,
                                     int32_t* is_awaited);
BIDE_API bide_status bide_ticket_complete(bide_vm* vm, bide_handle ticket, bide_value result);
BIDE_API bide_status bide_ticket_fail(bide_vm* vm, bide_handle ticket, const char* message, size_t size);
BIDE_API bide_status bide_ticket_pending(bide_vm* vm, bide_handle ticket, int32_t* is_pending);
/// It outlasts a load. Ask for it before the save is made.
BIDE_API bide_status bide_ticket_number(bide_vm* vm, bide_handle ticket, uint64_t* number);
BIDE_API bide_status bide_find_ticket(bide_vm* vm, uint64_t number, bide_handle* ticket);
BIDE_API bide_status bide_pending_locks(bide_vm* vm, bide_handle* report);

// Objects. One of the host's is named by its class and its pointer, which is its id or BIDE_POINTER of its address.
// Wherever those two are asked for, `type` may be a handle to the Object, and then the pointer is ignored.

BIDE_API bide_status bide_object(bide_vm* vm, bide_handle type, uint64_t pointer, bide_value* object);
/// Errors: `type` unless it is of that class or one derived from it; `gone`; `stowed`.
BIDE_API bide_status bide_read_object(bide_vm* vm, bide_value object, bide_handle type, uint64_t* pointer);
BIDE_API bide_status bide_class_of(bide_vm* vm, bide_value object, bide_handle* type);
/// 0 if it is gone.
BIDE_API bide_status bide_object_serial(bide_vm* vm, bide_value object, uint64_t* serial);
/// Makes its Object gone. Call it before the object dies, or its id is used again.
BIDE_API bide_status bide_destroy(bide_vm* vm, bide_handle type, uint64_t pointer);
BIDE_API bide_status bide_discard_world(bide_vm* vm, bide_callback discard, void* user);

// Processes and groups. An owner is an Object or BIDE_NIL.

enum {
    BIDE_RUNNING = 0,
    BIDE_READY = 1,
    BIDE_LOCKED = 2,
    BIDE_LISTENING = 3,
    BIDE_FINISHED = 4,
    BIDE_FAILED = 5,
    BIDE_CANCELLED = 6
};

BIDE_API bide_status bide_compile(bide_vm* vm, const char* script);
/// Tells of each script whether it runs as the option `compiled` has it, or else why not.
BIDE_API bide_status bide_executions(bide_vm* vm, bide_handle* report);
BIDE_API bide_status bide_start(bide_vm* vm, const char* script, bide_value owner, bide_value args,
                                bide_value* process);
/// A top-level function of a script as `import` gives it, or with the variables of one start.
BIDE_API bide_status bide_find_function(bide_vm* vm, const char* script, const char* name, bide_value* function);
BIDE_API bide_status bide_find_function_of(bide_vm* vm, bide_value started, const char* name, bide_value* function);
BIDE_API bide_status bide_call(bide_vm* vm, bide_value owner, bide_value function, const bide_value* arguments,
                               size_t count, bide_value* process);
/// Calls a function in a process that cannot lock, and gives its result or its error.
BIDE_API bide_status bide_evaluate(bide_vm* vm, bide_value function, const bide_value* arguments, size_t count,
                                   bide_value* result);
BIDE_API bide_status bide_find_process(bide_vm* vm, uint64_t number, bide_value* process);
BIDE_API bide_status bide_processes(bide_vm* vm, bide_value* list);
BIDE_API bide_status bide_process_number(bide_vm* vm, bide_value process, uint64_t* number);
BIDE_API bide_status bide_process_state(bide_vm* vm, bide_value process, int32_t* state);
/// Nil unless it has finished. If it has failed, this fails with its error.
BIDE_API bide_status bide_process_result(bide_vm* vm, bide_value process, bide_value* result);
BIDE_API bide_status bide_process_report(bide_vm* vm, bide_value process, bide_handle* report);

BIDE_API bide_status bide_group(bide_vm* vm, const char* name, bide_value* group);
BIDE_API bide_status bide_group_start(bide_vm* vm, bide_value group, const char* script, bide_value owner,
                                      bide_value args, bide_value* process);
BIDE_API bide_status bide_group_call(bide_vm* vm, bide_value group, bide_value owner, bide_value function,
                                     const bide_value* arguments, size_t count, bide_value* process);
BIDE_API bide_status bide_time_scale(bide_vm* vm, bide_value group, double* scale);
BIDE_API bide_status bide_set_time_scale(bide_vm* vm, bide_value group, double scale);

/// The target is a process or a group. To pause or resume an Object is to do so to all that it owns.
BIDE_API bide_status bide_cancel(bide_vm* vm, bide_value target);
BIDE_API bide_status bide_pause(bide_vm* vm, bide_value target);
BIDE_API bide_status bide_resume(bide_vm* vm, bide_value target);
BIDE_API bide_status bide_skip(bide_vm* vm, bide_value target);
BIDE_API bide_status bide_end_skip(bide_vm* vm, bide_value target);
BIDE_API bide_status bide_is_paused(bide_vm* vm, bide_value target, int32_t* is_paused);
BIDE_API bide_status bide_is_skipping(bide_vm* vm, bide_value target, int32_t* is_skipping);

// Bytes.

/// They are good until the handle is released, and any thread may read them. A NUL follows them.
BIDE_API bide_status bide_read_bytes(bide_vm* vm, bide_handle bytes, const void** data, size_t* size);
BIDE_API bide_status bide_read_file(bide_vm* vm, const char* path, bide_handle* bytes);
/// After a failure or a crash the old file is whole.
BIDE_API bide_status bide_write_file(bide_vm* vm, const char* path, const void* data, size_t size);

// Saves. Options may be null.

typedef struct bide_save_options {
    uint32_t size;
    uint32_t flags;  ///< There are none yet.
    const char* label;
    const void* host_data;
    size_t host_data_size;
} bide_save_options;

/// Which new object takes the place of an old one. This struct never grows.
typedef struct bide_match {
    uint64_t previous_pointer;
    bide_handle type;
    uint64_t pointer;
} bide_match;

enum { BIDE_DRY_RUN = 1, BIDE_REFUSE_SAVED_SOURCE = 2 };

/// A list of names may be null, and ends with a null. Renames come in pairs: the saved name, and then the new one.
typedef struct bide_load_options {
    uint32_t size;
    uint32_t flags;
    const bide_match* matches;
    size_t match_count;
    const uint64_t* drop;
    size_t drop_count;
    const char* const* renamed_natives;
    const char* const* renamed_scripts;
    const char* const* removed_mods;
} bide_load_options;

BIDE_API bide_status bide_save(bide_vm* vm, const bide_save_options* options, bide_handle* bytes);
/// The same, but leaves compressing them to bide_work.
BIDE_API bide_status bide_snapshot(bide_vm* vm, const bide_save_options* options, bide_handle* bytes);
BIDE_API bide_status bide_begin_snapshot(bide_vm* vm, const bide_save_options* options);
/// `bytes` is 0 until the snapshot is whole, and then as from bide_snapshot.
BIDE_API bide_status bide_snapshot_while(bide_vm* vm, bide_has_time has_time, void* user, bide_handle* bytes);

/// Checks and unpacks a save. A `size_limit` of 0 is 1 GiB.
BIDE_API bide_status bide_save_open(bide_vm* vm, const void* data, size_t size, size_t size_limit, bide_handle* save);
/// The same, but only copies the data, and leaves the rest to bide_work.
BIDE_API bide_status bide_save_open_later(bide_vm* vm, const void* data, size_t size, size_t size_limit,
                                          bide_handle* save);
/// It is good until the save's handle is released.
BIDE_API bide_status bide_save_host_data(bide_vm* vm, bide_handle save, const void** data, size_t* size);
BIDE_API bide_status bide_save_header(bide_vm* vm, bide_handle save, bide_handle* report);
/// The same without unpacking, for a load menu.
BIDE_API bide_status bide_read_header(bide_vm* vm, const void* data, size_t size, bide_handle* report);
BIDE_API bide_status bide_save_inspect(bide_vm* vm, bide_handle save, bide_handle* report);

/// Makes every handle to a value or a ticket stale. If it fails, nothing has changed.
BIDE_API bide_status bide_load(bide_vm* vm, bide_handle save, const bide_load_options* options, bide_handle* report);
/// The same in two steps, with the long part left to bide_work between them.
BIDE_API bide_status bide_begin_load(bide_vm* vm, bide_handle save, const bide_load_options* options,
                                     bide_handle* loading);
BIDE_API bide_status bide_finish_load(bide_vm* vm, bide_handle loading, bide_handle* report);
BIDE_API bide_status bide_reload(bide_vm* vm, bide_handle* report);

/// On any thread, does what was left to it of bytes, a save or a load, while the VM runs on. Without it, the next use
/// of the handle does that. It leaves the last error alone: that use fails in the same way, and says why.
/// For a load it calls the allocator, the loader and `translate`, which must then allow two threads at once.
BIDE_API bide_status bide_work(bide_vm* vm, bide_handle handle);

// Parcels.

BIDE_API bide_status bide_stow(bide_vm* vm, const bide_value* owners, size_t count, bide_handle* bytes);
BIDE_API bide_status bide_restore(bide_vm* vm, const void* parcel, size_t size, const bide_load_options* options,
                                  bide_handle* report);
BIDE_API bide_status bide_abandon(bide_vm* vm, const void* parcel, size_t size);

// Rewind.

/// A limit of 0 is none.
BIDE_API bide_status bide_history(bide_vm* vm, size_t most_entries, size_t most_bytes, bide_handle* history);
BIDE_API bide_status bide_history_record(bide_vm* vm, bide_handle history, const bide_save_options* options);
BIDE_API bide_status bide_history_at(bide_vm* vm, bide_handle history, size_t index, bide_handle* save);
BIDE_API bide_status bide_history_truncate(bide_vm* vm, bide_handle history, size_t count);
BIDE_API bide_status bide_history_size(bide_vm* vm, bide_handle history, size_t* entries, size_t* bytes);

// Mods.

enum { BIDE_SHARES_GLOBALS = 1 };

/// Its lists are as in bide_load_options.
typedef struct bide_sandbox_options {
    uint32_t size;
    uint32_t flags;
    uint64_t steps;
    uint64_t processes;
    uint64_t memory;
    const char* const* natives;
    const char* const* classes;
    const char* const* scripts;
    const char* const* events;
} bide_sandbox_options;

BIDE_API bide_status bide_sandbox(bide_vm* vm, const char* prefix, const bide_sandbox_options* options);
BIDE_API bide_status bide_remove_mod(bide_vm* vm, const char* prefix);

// Reports. One has named fields, which docs/embedding/c.md lists. A field may be a list of further reports.
// Errors: `index` for no such field or item; `type` for a field of another kind.

BIDE_API bide_status bide_report_count(bide_vm* vm, bide_handle report, const char* list, size_t* count);
BIDE_API bide_status bide_report_item(bide_vm* vm, bide_handle report, const char* list, size_t index,
                                      bide_handle* item);
/// It is good until the report's handle is released.
BIDE_API bide_status bide_report_text(bide_vm* vm, bide_handle report, const char* field, const char** text,
                                      size_t* size);
/// A flag is 0 or 1.
BIDE_API bide_status bide_report_integer(bide_vm* vm, bide_handle report, const char* field, uint64_t* integer);
/// A script value, or a ticket.
BIDE_API bide_status bide_report_value(bide_vm* vm, bide_handle report, const char* field, bide_handle* value);
/// All of it as JSON, with each value as `str` writes it, and for a ticket whether it is pending.
BIDE_API bide_status bide_report_json(bide_vm* vm, bide_handle report, bide_handle* bytes);

#ifdef __cplusplus
}
#endif

#endif
