using System.Runtime.InteropServices;
using static System.Runtime.InteropServices.CallingConvention;

#pragma warning disable CS0649 // Only C writes some fields, and others stay zero.

namespace Bide;

/// <summary>What the library uses of bide/bide.h. Every type is blittable, so no call is marshalled.</summary>
internal static unsafe class C {
    private const string Library = "bide-c";

    public const ulong Nil = 1, False = 2, True = 3;
    public const uint ById = 1, NeverLocks = 1, Repeatable = 4, NotRepeatable = 8;
    public const int UsageError = 2;

    public struct Error {
        public uint Size;
        public int Status;
        public ulong Process;
        public byte* Kind, Message;
        public nuint MessageSize;
        public byte* Text;
        public nuint TextSize;
    }

    public struct Options {
        public uint Size, Flags;
        public ulong Seed, StepBudget, TickBudget, MemoryCap, CallDepth, SaveSize;
        public IntPtr User, FreeUser, Loader;
        public byte* Directory, Bundle;
        public nuint BundleSize;
        public IntPtr OnPrint, OnError, OnEnd, OnTrace, Allocate, Deallocate;
        public byte* SourceLanguage;
        public IntPtr Translate, Compiled;
    }

    public struct NativeDefinition {
        public uint Size, Flags;
        public byte* Name, Parameters, Result, Doc;
        public IntPtr Function, OnCancel, OnResume, OnSkip, User, FreeUser;
    }

    public struct ClassDefinition {
        public uint Size, Flags;
        public ulong Base;
        public byte* Name, Doc;
        public nuint ObjectSize;
        public IntPtr Exists, User, FreeUser;
    }

    public struct PropertyDefinition {
        public uint Size, Flags;
        public byte* Name, Type, Doc;
        public IntPtr Get, Set;
        public nuint Offset;
        public IntPtr User, FreeUser;
    }

    public struct SaveOptions {
        public uint Size, Flags;
        public byte* Label, HostData;
        public nuint HostDataSize;
    }

    public struct Match {
        public ulong PreviousPointer, Type, Pointer;
    }

    public struct LoadOptions {
        public uint Size, Flags;
        public Match* Matches;
        public nuint MatchCount;
        public ulong* Drop;
        public nuint DropCount;
        public IntPtr RenamedNatives, RenamedScripts, RemovedMods;
    }

    [DllImport(Library, CallingConvention = Cdecl)] public static extern ulong bide_number(double number);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_vm_new(Options* options, out IntPtr vm);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_vm_free(ref IntPtr vm);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_answer(IntPtr vm, ulong request, byte* text, nuint size, byte* path);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_refuse(IntPtr vm, ulong request, byte* reason);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern Error* bide_last_error(IntPtr vm);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_error_report(IntPtr vm, Error* error, out ulong report);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_tick(IntPtr vm, double seconds);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_set_language(IntPtr vm, byte* language);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_release(IntPtr vm, ulong handle);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_copy(IntPtr vm, ulong handle, out ulong copy);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_handles_held(IntPtr vm, out nuint count);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_integer(IntPtr vm, long integer, out ulong value);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_string(IntPtr vm, byte* text, nuint size, out ulong value);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_vec(IntPtr vm, double* parts, nuint count, out ulong vec);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_list(IntPtr vm, ulong* items, nuint count, out ulong list);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_map(IntPtr vm, out ulong map);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_type_of(IntPtr vm, ulong value, out ScriptType type);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_read_bool(IntPtr vm, ulong value, out int truth);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_read_number(IntPtr vm, ulong value, out double number);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_read_integer(IntPtr vm, ulong value, out long integer);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_read_string(IntPtr vm, ulong value, out byte* text, out nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_read_vec(IntPtr vm, ulong value, double* parts, out nuint count);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_str(IntPtr vm, ulong value, out ulong text);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_text_id(IntPtr vm, ulong text, out ulong id);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_text_tags(IntPtr vm, ulong text, out ulong list);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_size(IntPtr vm, ulong value, out nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_get(IntPtr vm, ulong container, ulong key, out ulong item);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_set(IntPtr vm, ulong container, ulong key, ulong item);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_push(IntPtr vm, ulong list, ulong item);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_keys(IntPtr vm, ulong container, out ulong list);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_global(IntPtr vm, byte* name, out ulong value);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_set_global(IntPtr vm, byte* name, ulong value);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_keep(IntPtr vm, ulong value, out ulong number);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_kept(IntPtr vm, ulong number, out ulong value);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_release_kept(IntPtr vm, ulong number);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_define_function(IntPtr vm, NativeDefinition* definition);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_define_class(IntPtr vm, ClassDefinition* definition, out ulong type);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_define_method(IntPtr vm, ulong type, NativeDefinition* definition);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_define_property(IntPtr vm, ulong type, PropertyDefinition* definition);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_define_constant(IntPtr vm, byte* name, ulong value, byte* doc);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_define_event(IntPtr vm, ulong type, byte* name, byte* payload, byte* doc);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_describe(IntPtr vm, out ulong bytes);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern ulong bide_argument(IntPtr vm, nuint index);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_argument_bool(IntPtr vm, nuint index);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern double bide_argument_number(IntPtr vm, nuint index);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern ulong bide_argument_id(IntPtr vm, nuint index);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern ulong bide_caller(IntPtr vm);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_skipping(IntPtr vm);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_give(IntPtr vm, ulong result);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_give_number(IntPtr vm, double result);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_fail(IntPtr vm, byte* kind, byte* message, nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_lock(IntPtr vm, byte* name);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_lock_on(IntPtr vm, ulong type, ulong pointer, byte* name);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_wait(IntPtr vm, double seconds);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_ticket(IntPtr vm, out ulong ticket);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_raise(IntPtr vm, byte* name, ulong payload);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_raise_on(IntPtr vm, ulong type, ulong pointer, byte* name, ulong payload);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_ticket_complete(IntPtr vm, ulong ticket, ulong result);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_ticket_fail(IntPtr vm, ulong ticket, byte* message, nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_ticket_pending(IntPtr vm, ulong ticket, out int isPending);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_pending_locks(IntPtr vm, out ulong report);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_object(IntPtr vm, ulong type, ulong pointer, out ulong value);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_read_object(IntPtr vm, ulong value, ulong type, out ulong pointer);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_class_of(IntPtr vm, ulong value, out ulong type);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_object_serial(IntPtr vm, ulong value, out ulong serial);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_destroy(IntPtr vm, ulong type, ulong pointer);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_start(IntPtr vm, byte* script, ulong owner, ulong args, out ulong process);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_find_function(IntPtr vm, byte* script, byte* name, out ulong function);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_call(IntPtr vm, ulong owner, ulong function, ulong* arguments, nuint count, out ulong process);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_evaluate(IntPtr vm, ulong function, ulong* arguments, nuint count, out ulong result);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_find_process(IntPtr vm, ulong number, out ulong process);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_processes(IntPtr vm, out ulong list);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_process_number(IntPtr vm, ulong process, out ulong number);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_process_state(IntPtr vm, ulong process, out ProcessState state);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_process_result(IntPtr vm, ulong process, out ulong result);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_cancel(IntPtr vm, ulong target);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_pause(IntPtr vm, ulong target);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_resume(IntPtr vm, ulong target);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_skip(IntPtr vm, ulong target);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_end_skip(IntPtr vm, ulong target);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_read_bytes(IntPtr vm, ulong bytes, out byte* data, out nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_write_file(IntPtr vm, byte* path, byte* data, nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_save(IntPtr vm, SaveOptions* options, out ulong bytes);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_save_open(IntPtr vm, byte* data, nuint size, nuint limit, out ulong save);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_save_host_data(IntPtr vm, ulong save, out byte* data, out nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_save_header(IntPtr vm, ulong save, out ulong report);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_load(IntPtr vm, ulong save, LoadOptions* options, out ulong report);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_reload(IntPtr vm, out ulong report);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_report_count(IntPtr vm, ulong report, byte* list, out nuint count);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_report_item(IntPtr vm, ulong report, byte* list, nuint index, out ulong item);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_report_text(IntPtr vm, ulong report, byte* field, out byte* text, out nuint size);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_report_integer(IntPtr vm, ulong report, byte* field, out ulong integer);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_report_value(IntPtr vm, ulong report, byte* field, out ulong value);
    [DllImport(Library, CallingConvention = Cdecl)] public static extern int bide_report_json(IntPtr vm, ulong report, out ulong bytes);
}
