#pragma once

#include <deque>
#include <map>
#include <memory_resource>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_set>

#include "runtime/save/frame_layout.hpp"
#include "runtime/save/identity.hpp"
#include "runtime/save/long_strings.hpp"
#include "runtime/save/numbering.hpp"
#include "runtime/save/packer.hpp"
#include "runtime/save/past.hpp"
#include "runtime/save/sliced_sort.hpp"
#include "runtime/save/tape.hpp"

namespace bide::runtime {

class Cargo;

// An image with its header and the host's data.
SaveImage begin_image(const Runtime& runtime, std::string_view label, std::span<const uint8_t> host_data);

// Writes the state in one pass. A heap value is introduced where it is first mentioned, with just enough to make it,
// and its contents follow at the next `flush`. So sharing and cycles need no second pass, and depth no recursion.
//
// It can also work in slices, between which scripts run, and gives the same bytes. It then reads cells through `past_`.
// Anything else that is about to change is written at once to a tape, which is played when its turn comes. So a section
// or a process must write only through `output_`, `value`, `flush`, `reference`, `rank`, `script_number`,
// `strand_number` and `put`, which all know of tapes, and nothing but a tape may follow its `flush`.
//
// All at once it only reads the VM, and keeps all that it works out on the C++ heap. Values and links give out pointers
// that are not const, so the compiler cannot check all of that, and a test does.
class Writer {
public:
    // With `noticed` it is for `identity`, and otherwise for `write`.
    explicit Writer(const Runtime& runtime, const Noticed* noticed = nullptr)
        : runtime_{runtime}, scheduler_{runtime.scheduler()}, noticed_{noticed} {}

    void write(SaveImage& image);
    uint64_t identity();
    void write_parcel(Cargo& cargo, SaveImage& image);

    // In slices: `begin_in_slices`, then `advance` until it gives false, and then `finish`.
    void begin_in_slices();
    bool advance(int64_t work);
    void finish(SaveImage& image);
    // Meanwhile these come before changes, as StateKeeper tells.
    Past& past() { return past_; }
    void keep_process(ScriptProcess& strand);
    void keep_run(const Run& each);
    void keep_belongings(const ObjectSlot* owner);

private:
    // Each has one of the two. A `whole` one is small, and in slices goes to a tape at the beginning. The other is
    // called until it gives false, and must give the state of the beginning whenever that is.
    struct Section {
        void (*whole)(Writer&) = nullptr;
        bool (*step)(Writer&) = nullptr;
    };

    // Writes now, or else to the tape that is being recorded.
    template <class Write>
    void put(const Write& write_it) {
        if (tape_ != nullptr) [[unlikely]] {
            return tape_->add(write_it);
        }
        write_it(*this);
    }

    // A Packer whose items go through `put`.
    class Output : public Packer {
    public:
        explicit Output(Writer& writer) : writer_{writer} {}

        void nil() {
            writer_.put([](Writer& writer) { writer.packer().nil(); });
        }
        void boolean(bool truth) {
            writer_.put([truth](Writer& writer) { writer.packer().boolean(truth); });
        }
        void count(uint64_t number) {
            writer_.put([number](Writer& writer) { writer.packer().count(number); });
        }
        void integer(int64_t number) {
            writer_.put([number](Writer& writer) { writer.packer().integer(number); });
        }
        void real(double number) {
            writer_.put([number](Writer& writer) { writer.packer().real(number); });
        }
        void text(std::string_view text) {
            if (writer_.tape_ != nullptr && !text.empty())
                text = {static_cast<char*>(std::memcpy(texts_.allocate(text.size(), 1), text.data(), text.size())),
                        text.size()};
            writer_.put([text](Writer& writer) { writer.packer().text(text); });
        }
        template <class Enum>
        void code(Enum value) {
            count(static_cast<uint64_t>(value));
        }
        void marker(Marker type, uint64_t payload = 0) {
            writer_.put([type, payload](Writer& writer) { writer.packer().marker(type, payload); });
        }

    private:
        Writer& writer_;
        std::pmr::monotonic_buffer_resource texts_{std::pmr::new_delete_resource()};  // Those on tapes.
    };

    // A value whose contents are yet to be written.
    struct Unwritten {
        vm::Value holder;
        uint32_t position = 0;  // In the row of a List or a Map.
    };
    struct LivingObject {
        uint64_t serial;
        const ObjectSlot* slot;
        const vm::Class* type;
        uint64_t pointer;
        uint64_t pauses : 63;
        uint64_t is_read_only : 1;

        bool operator<(const LivingObject& other) const { return serial < other.serial; }
    };
    struct Belongings {
        Tape<Writer> data;
        Tape<Writer> variations;
    };
    struct SeenCount {
        vm::String* key;
        uint64_t count;

        bool operator<(const SeenCount& other) const { return key->view() < other.key->view(); }
    };
    struct Description {
        FrameLayout layout;
        std::optional<uint32_t> number{};  // Once it has been written.
    };
    // A channel. The detail of a tick's is how far off that is.
    struct Awaited {
        ObjectSlot* object;
        uint64_t detail;
        ChannelKey::Kind kind;
        uint32_t waiters = 0;
    };
    struct Waiter {
        uint64_t rank;
        uint32_t step;
        uint32_t channel;
        uint32_t strand;
        bool is_locked;

        bool operator<(const Waiter& other) const {
            return std::tie(channel, rank, step) < std::tie(other.channel, other.rank, other.step);
        }
    };
    struct Deadline {
        double deadline;
        uint64_t rank;
        uint32_t strand;

        bool operator<(const Deadline& other) const {
            return std::tie(deadline, rank) < std::tie(other.deadline, other.rank);
        }
    };
    struct ListedGroup {
        size_t position = 0;
        GroupClock::Reading reading;
    };
    // A RanScript, on the C++ heap.
    struct Ran {
        vm::Lineage* lineage;
        uint64_t fingerprint;
        uint64_t source_hash;
        std::vector<uint32_t> defaults;
    };

    Packer& packer() { return output_; }
    template <class Write>
    Tape<Writer> record(const Write& write_it) {
        scratch_.clear();
        tape_ = &scratch_;
        write_it();
        tape_ = nullptr;
        return scratch_;
    }
    // For a list that earlier sections fill.
    template <class List>
    void size_of(const List& list) {
        put([counted = &list](Writer& writer) { writer.output_.count(counted->size()); });
    }
    // One step of a section that is such a list.
    template <class Item, class Write>
    bool next_of(SlicedSort<Item>& items, const Write& write_one) {
        if (items.size() == 0) return false;
        const size_t sorted = items.sort_some();
        work_ -= static_cast<int64_t>(sorted) * 2;
        if (sorted == 0) write_one(items.pop());
        return true;
    }
    template <class Item, class Write>
    static bool next_of(std::deque<Item>& items, const Write& write_one) {
        if (items.empty()) return false;
        write_one(items.front());
        items.pop_front();
        return true;
    }

    // write_data.cpp
    void value(vm::Value value) {
        put([value](Writer& writer) { writer.write_value(value); });
    }
    void write_value(vm::Value value);
    void held_value(ScriptProcess& process);
    void introduce(vm::Value value);
    void introduce_container(vm::Value value);
    bool introduce_bundled_constant(const vm::Cell& cell);
    void introduce_constant(const vm::Origin& origin);
    void introduce_method(const vm::Native& native, vm::Value object);
    void introduce_instance(const vm::Instance& instance);
    void introduce_closure(vm::Closure& closure);
    std::vector<vm::StoreVariable> other_variables(const vm::Script& owner, std::span<const vm::Value> slots);
    void ended_process(ScriptProcess& process);
    bool next_page(Unwritten& unwritten);
    void store_contents(vm::Store& store);
    void contents(vm::Value holder);
    void next_contents();
    void flush();

    // script_table.cpp
    uint32_t script(vm::Script& script);
    void script_number(vm::Script& script);
    vm::Script* current_of(const vm::Lineage& lineage) const {
        return uncompiled_.contains(&lineage) ? nullptr : lineage.current;
    }
    void note_scripts();
    void script_table(SaveImage& image);
    static void free_name(Packer& table, const vm::FreeName& free);

    // texts.cpp
    void introduce_text(const vm::TextValue& text);
    void message(const vm::Message& own);
    static void dialogue_functions(Packer& table, const vm::Script& script);
    void count_seen();
    bool next_seen();

    // runs.cpp
    void known_scripts(Packer& table);
    const Run* run_after(uint64_t number) const;
    bool next_run();
    void run(const Run& run);

    // variations.cpp
    void variations_of(const ObjectSlot* owner);

    // stubs.cpp
    void stowed_objects();
    void stub(const ScriptProcess& strand, SavedState state);
    void parcels();
    void written_anchors(const Parcel& parcel);

    // stow.cpp
    // Tells whether the cell is left out of the parcel, and so has been written.
    bool mention_outside(vm::Value value);

    // kept.cpp
    void kept();

    // groups.cpp
    std::vector<const GroupState*> listed_groups() const;
    void groups();
    void group_of(const ScriptProcess& process);
    void directed_groups();
    GroupClock::Reading first_reading_of(const ScriptProcess& strand) const;

    // mods.cpp
    void sandboxed_scripts(Packer& table);
    void sandboxed_processes();

    // renames.cpp
    void renames(Packer& table);

    // identity.cpp
    // For a number that tells only how the state came about.
    uint64_t incidental(uint64_t number) const { return noticed_ == nullptr ? number : 0; }
    void starter_identity(const ScriptProcess& process);
    void time_left(double seconds);
    void beat_identity(const ScriptProcess& strand, const FrameLayout& layout, const vm::Value* base);

    // write_objects.cpp
    bool lists_objects() const { return noticed_ == nullptr || noticed_->stray_objects; }
    void note_objects();
    bool next_object();
    void data_of(const ObjectSlot* owner);
    bool next_belonging(Tape<Writer> Belongings::* kept_part, void (Writer::*write_part)(const ObjectSlot*));

    // write_processes.cpp
    bool is_living(const ScriptProcess& process) const {
        return !process.has_ended() || (past_.is_keeping() && strands_.contains(&process));
    }
    bool number_next_process();
    bool next_process();
    void process(ScriptProcess& process);
    void strand(ScriptProcess& strand);
    void callee(const ScriptProcess& strand);
    void frames(const ScriptProcess& strand);
    Description& description_at(vm::Word* pc);
    void description(Description& description);
    void slot(const vm::Live& live, const vm::Value* base);

    // write_queues.cpp
    uint32_t number_of(const ScriptProcess& strand) {
        BIDE_ASSERT(tape_ == nullptr, "a section uses strand_number, as strands have no numbers at the beginning");
        return strands_.add(&strand).first;
    }
    void strand_number(const ScriptProcess& strand);
    void reference(const ScriptProcess& strand);
    void reference(uint32_t number);
    void rank(uint64_t rank);
    void note_place(ScriptProcess& strand);
    void note_waiter(const ScriptProcess& strand);
    void ready_queue();
    bool next_waiter();
    void channel(const Awaited& awaited);
    bool next_sleeper();
    void skips();
    bool next_pause();
    bool next_held_wake();
    bool next_held_sleep();

    // writer.cpp
    static std::span<const Section> opening_sections();
    static std::span<const Section> living_sections();
    static std::span<const Section> closing_sections();
    void begin();
    void write_whole(std::span<const Section> sections);
    void counters();
    void modules();
    void globals();
    void repairs();

    const Runtime& runtime_;
    const Scheduler& scheduler_;
    const Noticed* noticed_;
    Cargo* cargo_ = nullptr;       // For a parcel.
    std::vector<uint64_t> ranks_;  // These two are for an identity.
    std::vector<uint64_t> living_numbers_;
    Output output_{*this};

    // As they were at the beginning.
    const Clock clock_ = scheduler_.locks.clock;
    const uint64_t last_process_ = scheduler_.processes.last_number;
    const uint64_t last_run_ = scheduler_.runs.last_number();
    const bool has_idle_runs_ = scheduler_.runs.has_idle();
    bool has_belongings_ = false;
    std::unordered_set<const vm::Lineage*> uncompiled_;
    std::vector<Ran> ran_;
    std::vector<ListedGroup> groups_;  // By index.
    std::vector<std::pair<vm::Rename, uint64_t>> seen_renames_;
    SlicedSort<LivingObject> unwritten_objects_;
    SlicedSort<SeenCount> seen_;

    // For slices.
    Past past_{runtime_};
    Tape<Writer>* tape_ = nullptr;  // The one that is being recorded.
    Tape<Writer> scratch_;
    Tape<Writer> playing_;
    std::deque<std::pair<Tape<Writer>, bool (*)(Writer&)>> to_come_;  // Sections.
    std::map<uint64_t, Tape<Writer>> kept_processes_;                 // These three are by number.
    std::map<uint64_t, ScriptProcess*> kept_unnumbered_;
    std::map<uint64_t, Tape<Writer>> kept_runs_;
    std::unordered_map<const ObjectSlot*, Belongings> kept_belongings_;
    int64_t work_ = 0;  // What is left of this slice.
    bool is_flushing_ = false;

    // Values.
    LongStringWriter long_strings_;
    Numbering cells_;
    Numbering key_sets_;
    Numbering functions_;
    Numbering structures_;
    Numbering messages_;
    std::deque<Unwritten> unwritten_;
    std::unordered_map<const vm::Script*, uint32_t> script_numbers_;
    std::vector<vm::Script*> scripts_;
    std::set<vm::Lineage*> lenders_;  // Of constants that name no version.
    std::unordered_map<const vm::Script*, std::vector<vm::StoreVariable>> foreign_variables_;

    // Objects.
    Numbering classes_;
    uint64_t last_serial_ = 0;
    std::deque<const ObjectSlot*> owners_;  // Null, and then all by serial. It is empty if none has belongings.
    size_t next_owner_ = 0;

    // Processes.
    ScriptProcess* unnumbered_ = nullptr;
    std::deque<ScriptProcess*> processes_;  // Those yet to be written.
    Numbering strands_;
    Numbering resume_points_;
    std::deque<Description> descriptions_;  // By the number of the resume point.
    uint32_t descriptions_written_ = 0;
    std::vector<vm::Frame> frames_;
    uint64_t last_number_ = 0;
    uint64_t last_starter_ = 0;

    // Queues.
    Numbering channel_numbers_;
    std::deque<Awaited> channels_;
    uint32_t channels_written_ = 0;
    SlicedSort<Waiter> waiters_;
    SlicedSort<Deadline> sleepers_;
    std::deque<std::pair<uint32_t, uint64_t>> pauses_;      // A strand's number, and its count.
    std::deque<std::pair<uint32_t, uint64_t>> held_wakes_;  // The same, and its rank.
    std::deque<Sleep> held_sleeps_;
    uint32_t last_referred_ = 0;
    uint64_t last_rank_ = 0;

    // Runs.
    uint64_t runs_written_ = 0;  // The number of the last.
    std::map<uint64_t, const vm::Store*> stores_of_runs_;
};

}  // namespace bide::runtime
