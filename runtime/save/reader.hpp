#pragma once

#include <deque>
#include <set>

#include "compiler/script_index.hpp"
#include "runtime/patch/mod_removal.hpp"
#include "runtime/patch/renaming.hpp"
#include "runtime/save/frame_layout.hpp"
#include "runtime/save/stray_constants.hpp"
#include "runtime/save/unpacker.hpp"

namespace bide::runtime {

// Reads a save, in one pass and in the order in which Writer wrote it. A save holds no bytecode. It holds each script's
// source, which is compiled again first, and it names places in that source. So a frame says "in the call at this
// offset, with these variables", and the fresh code's resume map tells which register each belongs in. A value on the
// heap is made empty where it is first mentioned, and filled at the next `flush`, so cycles need no second pass.
//
// All of this is built in a new Scheduler beside the runtime's own, and checked as it is read: the interpreter trusts
// its registers, so whatever it takes for granted is checked here. Then `migrate` moves the state onto scripts that
// have been edited, and `commit` puts it in place. Until then, a failure leaves the running game as it was.
//
// This one class reads every version of the format, and asks `has` wherever they differ.
class Reader {
public:
    // With `for_inspection`, classes are made up as needed and each Object keeps its pointer.
    Reader(Runtime& runtime, const SaveImage& image, std::span<const Rebinding> store, const LoadOptions& options,
           bool for_inspection, const Parcel* parcel = nullptr);
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;
    // Undoes a load that did not finish.
    ~Reader();

    LoadReport load();

private:
    friend class ParcelReader;

    // Far more than any game reaches, and far enough from overflow to go on counting.
    static constexpr uint64_t largest_counter = uint64_t{1} << 53;

    struct SavedScript {
        vm::Script* script;
        bool was_current;
        vm::Vector<uint32_t> variable_slots;
    };
    struct SavedSource {
        SharedSource text;         // With its comments blank.
        std::string_view written;  // As the save has it.
        bool is_only_named;
    };
    struct SavedFunction {
        vm::Function* function;
        vm::Vector<uint32_t> capture_positions;
    };
    struct KeySet {
        vm::Vector<vm::String*> keys;
        vm::Shape* shape;
    };
    // A value whose contents are yet to come.
    struct Unfilled {
        vm::Value value;
        Marker marker;
        uint32_t detail;
    };
    struct SetAside {
        vm::Lineage* lineage;
        vm::Store* module;
        bool module_has_run;
    };

    bool has(FormatChange change) const { return format_has(image_.header.version, change); }

    // reader.cpp
    void counters();
    void objects();
    void modules();
    void globals();
    void object_data();
    void repairs();
    void migrate();
    bool is_refused(const vm::Script& script) const;
    bool runs_refused_source(ScriptProcess& process) const;
    void commit() noexcept;

    // runs.cpp
    void known_scripts();
    // Of the version that the saved game last had of a script that had run or lent a constant, if the save says.
    std::optional<uint64_t> known_fingerprint(std::string_view script_name) const;
    void runs();
    Run& run();

    // variations.cpp
    void variations();

    // kept.cpp
    void kept();

    // groups.cpp
    void groups();
    void directed_groups();
    GroupClock group_clock();

    // mods.cpp
    ModRemoval mod_removal() const {
        return {*scheduler_, parcel_ != nullptr ? parcel_->removed_mods : options_.removed_mods};
    }
    void sandboxed_scripts();
    void sandboxed_processes();
    bool breaks_sandbox(const vm::Script& script) const;
    vm::Store& in_place_of_husk(vm::Store& store, vm::Script* script);
    void remove_mods();
    void report_removed_processes();
    void finish_removing_mods();

    // renames.cpp
    void renames();
    vm::Rename rename();
    bool takes_aliases(const vm::Script& script) const;

    // stubs.cpp
    void stowed_objects();
    void stub(ScriptProcess& strand, vm::Vector<ScriptProcess*>& unread);
    Parcel::Code stowed_code();
    void parcels();

    // restore.cpp
    vm::Value outside(uint64_t position);
    // What has stayed in the world of the cell with that heap number, or else `copy`.
    vm::Value anchor_or(size_t number, vm::Value copy);

    // texts.cpp
    vm::Value text(uint64_t message_number);
    const vm::Message& message();
    const vm::Message& bundled_message();
    base::DialogueFunctions dialogue_functions();
    void seen();

    // read_sources.cpp
    SavedSource saved_source(std::string_view name, const vm::Script* present);
    SharedSource source_by_hash(std::string_view name, uint64_t hash) const;
    void check_import(std::string_view importer, std::string_view written, const vm::Script& module) const;
    SharedSource without_comments(const SharedSource& source, const vm::Script* present) const;
    uint64_t updated_fingerprint(uint64_t saved, const vm::Script& script, std::string_view written,
                                 const vm::Script* present);
    uint64_t commented_fingerprint(const vm::Script& script, uint64_t written_hash);

    // read_code.cpp
    void script();
    uint32_t language_version(std::string_view script_name);
    std::string_view script_name();
    vm::Script* present_script(std::string_view name);
    vm::Native& host_native(std::string_view saved_name);
    vm::Value meaning_of(vm::String* free_name);
    bool is_unedited(const vm::Script& script, const vm::Script& present) const;
    SavedScript& script_numbered(uint64_t number);
    const compiler::ScriptIndex& index_of(vm::Script& script);
    const vm::ResumePoint* find_point(vm::Script& script, vm::ResumePoint::Role role, uint32_t offset);
    uint32_t function(uint64_t number);
    vm::Structure& structure(uint64_t number);
    const FrameLayout& description();
    vm::Value constant_origin(std::optional<StrayConstants::Stray>& stray);

    // read_data.cpp
    vm::Value value();
    vm::Value any_value(Unpacker::Item item);
    template <class T>
    T& cell(Marker marker);
    vm::Value introduce(Unpacker::Item item);
    vm::Value container(Unpacker::Item item);
    vm::Value constant(uint64_t payload);
    vm::Value method();
    vm::Value bound_method(vm::Script& script);
    vm::Value vec(uint64_t size);
    vm::Store& store_of(vm::Script& script);
    const KeySet& key_set(uint64_t number);
    void fill(Unfilled unfilled);
    void fill_map(Unfilled unfilled);
    void fill_instance(vm::Instance& instance);
    void fill_ended_process(ScriptProcess& process);
    void fill_store(vm::Store& store, const SavedScript& saved);
    void flush();

    // read_processes.cpp
    void processes();
    // Reads the strands of a process.
    void strands(ScriptProcess& process, vm::Vector<ScriptProcess*>& unread);
    void strand(ScriptProcess& strand, vm::Vector<ScriptProcess*>& unread);
    void unstarted(ScriptProcess& strand);
    const FrameLayout& frames(ScriptProcess& strand);
    void slot(const vm::Live& live, vm::Value* base);
    void branches(ScriptProcess& parent, vm::ResumePoint::Role block, vm::Vector<ScriptProcess*>& unread);
    void wake(ScriptProcess& strand, SavedState state);
    void native_call(ScriptProcess& strand);
    void count_stack(size_t slots);
    ScriptProcess& reference();
    void place(ScriptProcess& strand, ScriptProcess::State state);
    static void accept_inbox(ScriptProcess& process);
    uint64_t rank();
    void queues();
    void directing();
    ChannelKey channel_key(SavedWait kind);
    void tick_channel();
    void channel();

    Runtime& runtime_;
    const SaveImage& image_;
    std::span<const Rebinding> store_;
    const LoadOptions& options_;
    bool for_inspection_;
    const Parcel* parcel_;  // Null for a load.
    bool is_committed_ = false;
    bool has_kept_constants_ = false;
    Unpacker input_;
    vm::Owned<Scheduler> scheduler_;
    LoadReport report_;
    std::set<std::string> missing_natives_;

    vm::Vector<SetAside> set_aside_;
    vm::Vector<const vm::Script*> scripts_before_;
    vm::Vector<const vm::Script*> scripts_used_;
    vm::Vector<SavedScript> scripts_;
    vm::HashMap<const vm::Script*, uint64_t> commented_fingerprints_{&runtime_.memory};
    Aliasing aliasing_{runtime_.patches};
    std::pmr::map<std::string_view, uint64_t> known_fingerprints_{&runtime_.memory};
    vm::HashMap<const vm::Script*, compiler::ScriptIndex> indexes_;
    vm::Vector<SavedFunction> functions_;
    vm::Vector<vm::Structure*> structures_{&runtime_.memory};
    vm::Vector<const vm::Message*> messages_{&runtime_.memory};
    std::pmr::set<const vm::Lineage*> scripts_of_messages_{&runtime_.memory};
    vm::HashMap<const vm::Script*, vm::HashMap<uint64_t, const vm::Message*>> messages_by_hash_{&runtime_.memory};
    uint32_t open_texts_ = 0;
    std::pmr::deque<KeySet> key_sets_;
    std::pmr::deque<FrameLayout> layouts_;

    vm::Vector<vm::Value> long_strings_{&runtime_.memory};
    vm::Vector<vm::Value> cells_;
    vm::Vector<Unfilled> unfilled_;
    StrayConstants stray_constants_{runtime_};
    vm::Vector<vm::Value> globals_;  // By slot.
    vm::Vector<vm::Script*> edited_{&runtime_.memory};
    // The same as the present version, except perhaps for the version of the language.
    std::pmr::set<const vm::Script*> unedited_{&runtime_.memory};
    // An Object with no match is of this class until the end, so that it can be owner and be locked on like any other.
    vm::Class unmatched_class_;
    vm::Vector<ObjectSlot*> unmatched_;

    size_t stowed_count_ = 0;
    // Of a parcel: the stores and closures that are the world's, each with the parcel's copy if there is one.
    vm::HashMap<vm::Cell*, vm::Cell*> shared_{&runtime_.memory};

    vm::Vector<GroupState*> groups_{&runtime_.memory};

    std::pmr::set<const vm::Script*> were_sandboxed_{&runtime_.memory};
    vm::HashMap<const vm::Store*, vm::Store*> blank_stores_{&runtime_.memory};  // By husk.
    vm::Vector<ScriptProcess*> removed_processes_{&runtime_.memory};

    vm::Vector<ScriptProcess*> strands_;
    uint32_t process_count_ = 0;
    size_t unplaced_ = 0;
    uint64_t last_referred_ = 0;
    uint64_t last_rank_ = 0;
    uint64_t previous_rank_ = 0;
    uint64_t stack_slots_ = 0;
    vm::Vector<vm::Value> stack_;
};

// Runs a Reader, and another after a collection if memory runs out.
LoadReport read_with_retry(Runtime& runtime, const std::function<LoadReport()>& attempt);

// The kinds that are no script values can appear only where they are asked for. Checking the marker first keeps one
// introduction from nesting in another without end.
template <class T>
T& Reader::cell(Marker marker) {
    const Unpacker::Item item = input_.next(Unpacker::Type::marker);
    require(item.marker == marker || item.marker == Marker::earlier || item.marker == Marker::outside,
            "a value has the wrong type");
    const vm::Value found = any_value(item);
    require(found.is<T>(), "a value has the wrong type");
    return *found.as<T>();
}

}  // namespace bide::runtime
