"""Gives every function of the header each kind of bad handle, in each place, through the shared library."""
import ctypes
from ctypes import CFUNCTYPE, Structure, byref, c_char_p, c_double, c_int32, c_size_t, c_uint32, c_uint64, c_void_p

import pytest

import header
from harness import BUILD

USAGE = 2
NIL = 1
SCALARS = {"bide_handle": c_uint64, "bide_value": c_uint64, "uint64_t": c_uint64, "int64_t": ctypes.c_int64,
           "size_t": c_size_t, "double": c_double, "uint32_t": c_uint32, "int32_t": c_int32, "bide_status": c_int32,
           "bide_type": c_int32, "const char*": c_char_p}
CALLBACK = CFUNCTYPE(None, c_void_p, c_void_p)
LOADER = CFUNCTYPE(None, c_void_p, c_void_p, c_uint64, c_char_p)
FUNCTIONS = [each for each in header.functions() if each.parameters and each.parameters[0][1] == "vm"
             and each.name != "bide_vm_free"]
IN_A_NATIVE = {"bide_give", "bide_give_object", "bide_lock_on"}
# These are for any thread, so they leave the last error alone.
SILENT = {"bide_answer", "bide_refuse", "bide_work"}
ANY_KIND = {"bide_release", "bide_copy"}

library = ctypes.CDLL(str(BUILD / "runtime/libbide-c.so.1"))
for declared in header.functions():
    getattr(library, declared.name).restype = SCALARS.get(declared.result, c_void_p)
    getattr(library, declared.name).argtypes = [SCALARS.get(kind, c_void_p) for kind, _ in declared.parameters]


def struct(struct_name, **values):
    class Filled(Structure):
        _fields_ = [(name, SCALARS.get(kind, c_void_p)) for owner, name, kind in header.fields() if owner == struct_name]
    return Filled(size=ctypes.sizeof(Filled), **values)


class Host:
    """A VM with a good handle of every kind."""

    def __init__(self):
        self.inside = lambda: None
        self.loader = LOADER(lambda vm, _, request, name: library.bide_answer(vm, request, b"fn word() { Go(); }", 19, None))
        self.native = CALLBACK(lambda vm, _: self.inside())
        self.vm = c_void_p()
        options = struct("bide_options", loader=ctypes.cast(self.loader, c_void_p))
        assert library.bide_vm_new(byref(options), byref(self.vm)) == 0
        self.definition = struct("bide_native_definition", name=b"Go", function=ctypes.cast(self.native, c_void_p))
        assert library.bide_define_function(self.vm, byref(self.definition)) == 0
        self.type = self.make("bide_define_class", byref(struct("bide_class_definition", name=b"Door", flags=1)))
        self.history = self.make("bide_history", 0, 0)
        assert library.bide_history_record(self.vm, self.history, None) == 0
        self.save = self.make("bide_history_at", self.history, 0)
        self.stale = self.make("bide_map")
        assert library.bide_load(self.vm, self.save, None, None) == 0
        self.released = self.make("bide_map")
        assert library.bide_release(self.vm, self.released) == 0
        self.function = self.make("bide_find_function", b"word", b"word")
        self.group = self.make("bide_group", b"word")
        self.ticket = self.in_a_native(lambda: self.make("bide_ticket"))
        self.value = self.make("bide_map")

    def make(self, function, *arguments):
        handle = c_uint64()
        assert getattr(library, function)(self.vm, *arguments, byref(handle)) == 0
        return handle.value

    def in_a_native(self, action):
        results = []
        self.inside = lambda: results.append(action())
        self.make("bide_call", NIL, self.function, None, 0)
        return results[0]

    def good(self, function, kind, name):
        if kind in ("bide_handle", "bide_value"):
            return getattr(self, name, self.value) if name != "owner" else NIL
        if kind == "const bide_property_definition*":
            return byref(struct("bide_property_definition", name=b"word"))
        if name == "count" and kind == "size_t":
            return 2 if function.name == "bide_vec" else 0
        return {"bide_vm*": self.vm, "const bide_vm*": self.vm, "const char*": b"word",
                "const bide_native_definition*": byref(self.definition)}.get(kind, 0 if kind in SCALARS else None)

    def call(self, function, /, **given):
        """Gives the result and the message of the last error."""
        arguments = [given[name] if name in given else self.good(function, kind, name) for kind, name in function.parameters]

        def action():
            library.bide_tick(self.vm, -1)
            result = getattr(library, function.name)(*arguments)
            error = type(struct("bide_error")).from_address(library.bide_last_error(self.vm))
            return result, error.message.decode()
        return self.in_a_native(action) if function.name in IN_A_NATIVE and "vm" not in given else action()


@pytest.fixture
def hosts():
    pair = Host(), Host()
    yield pair
    for each in pair:
        assert library.bide_vm_free(byref(each.vm)) == 0


@pytest.mark.parametrize("function, kind, name", [
    pytest.param(each, kind, name, id=f"{each.name}-{name}") for each in FUNCTIONS for kind, name in each.parameters
    if kind in ("bide_handle", "bide_value", "const bide_value*") and each.name != "bide_release_later"])
def test_bad_handles(hosts, function, kind, name):
    host, other = hosts
    bad = [(0, "a null handle"), (host.released, "released"), (getattr(other, name, other.value), "another VM"),
           (4, "released"), (2**48 + 2**47, "released")]
    if function.name not in ANY_KIND:
        bad.append((host.ticket, "got a ticket") if name != "ticket" else (host.value, "got a value"))
    if function.name != "bide_release":
        bad.append((host.stale, ""))
    for handle, reason in bad:
        given = {name: byref(c_uint64(handle)), "count": 1} if kind.endswith("*") else {name: handle}
        status, message = host.call(function, **given)
        assert status == USAGE
        assert function.name in SILENT or (message.startswith(function.name + ":") and reason in message)


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda each: each.name)
def test_null_pointers_and_no_vm(hosts, function):
    host, _ = hosts
    for kind, name in function.parameters[1:]:
        is_optional = (function.name, name) in {("bide_define_constant", "doc"), ("bide_define_event", "doc"),
                                                ("bide_define_event", "payload"), ("bide_answer", "path")}
        if kind in ("const char*", "const void*", "const bide_value*", "const double*") and not is_optional:
            sizes = {each: 2 for own, each in function.parameters if own == "size_t"}
            assert host.call(function, **{name: None}, **sizes)[0] != 0
    assert library.bide_vm_close(host.vm) == 0
    for vm in (None, host.vm):
        result, _ = host.call(function, vm=vm)
        if function.result != "bide_status":
            assert not result or function.name == "bide_last_error"
        elif vm is None or function.name not in ("bide_vm_close", "bide_release", "bide_release_later"):
            assert result == USAGE
