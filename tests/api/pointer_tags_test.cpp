// Pointers with a tag in the top byte. On x86-64, any use of one as an address is a crash.
#include <cstdint>
#include <new>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

template <class T>
T* with_top_bits(T* pointer, std::uint64_t bits) {
    return detail::from_pointer<T>(address(pointer) | bits << 48U);
}

/// Each block's tag is `step` more than the last one's, and the block must come back with it.
struct TaggingAllocator {
    static void* allocate(void* context, std::size_t size, std::size_t alignment) {
        auto& self = *static_cast<TaggingAllocator*>(context);
        void* block = ::operator new(size, std::align_val_t{alignment});
        void* tagged = with_top_bits(block, std::exchange(self.top_bits, self.top_bits + self.step));
        self.blocks[tagged] = block;
        return tagged;
    }

    static void deallocate(void* context, void* tagged, std::size_t /*size*/, std::size_t alignment) {
        const auto block = static_cast<TaggingAllocator*>(context)->blocks.extract(tagged);
        ASSERT_TRUE(block) << tagged << " was not given out";
        ::operator delete(block.mapped(), std::align_val_t{alignment});
    }

    Options options() { return {.allocator = {allocate, deallocate, this}}; }

    std::uint64_t top_bits = 0;
    std::uint64_t step = 0;
    std::map<void*, void*> blocks{};
};

constexpr const char* script_of_many_cells = R"(
    struct Point { x = 0; y = 0; }
    var items = [];
    for (i in 0..300) push(items, {name: "item {i}", at: Point(i, 2), parts: filled(i, i), get: fn () { return i; }});
    together { wait_ticks(1); { defer { print("deferred"); } await(spawn { wait_ticks(1); }); } }
    print(items[299].name, items[7].at.x, len(items[200].parts), items[5].get());
)";

TEST(PointerTags, AVmRunsSavesAndGivesEachBlockBackWithItsTag) {
    for (const auto& [first, step] : {std::pair{0xB400U, 0U}, {0xFF00U, 0U}, {0U, 0x100U}, {0xB400U, 0x700U}}) {
        TaggingAllocator allocator{first, step};
        {
            Host host(allocator.options());
            ASSERT_TRUE(host.vm.status());
            EXPECT_EQ(host.run(script_of_many_cells), "");
            ASSERT_TRUE(host.vm.load(host.save()));
            host.vm.collect();
            EXPECT_EQ(host.tick(), "deferred|item 299 7 200 5");
            EXPECT_FALSE(allocator.blocks.empty());
        }
        EXPECT_TRUE(allocator.blocks.empty());
    }
}

TEST(PointerTags, AnAddressPast48BitsIsRefusedAndGivenBack) {
    TaggingAllocator allocator{0xB401};
    const Vm vm(allocator.options());
    EXPECT_TRUE(fails(vm.status(), "memory"));
    EXPECT_TRUE(allocator.blocks.empty());
}

TEST(PointerTags, AnObjectKeepsItsTagThroughASaveAndARebinding) {
    Host host;
    Prop old;
    Prop fresh;
    Prop* before = with_top_bits(&old, 0xFF00);
    Prop* after = with_top_bits(&fresh, 0xB400);
    std::vector<const Prop*> seen;
    host.vm.function("See", [&](const Prop* prop) { seen.push_back(prop); });
    host.run("See(self); wait_ticks(1); See(self);", before);
    const Save save = host.save();
    EXPECT_EQ(save.inspect()->objects.at(0).pointer, address(before));
    ObjectStore store;
    store.add(address(before), after);
    ASSERT_TRUE(host.vm.load(save, store));
    EXPECT_EQ(host.tick(), "");
    EXPECT_EQ(seen, (std::vector<const Prop*>{before, after}));
}

}  // namespace
}  // namespace bide::tests
