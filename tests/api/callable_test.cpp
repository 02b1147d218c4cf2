// The kinds of C++ function that can be bound, and the lives of their copies and of a Status.
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>

#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

int twice_without_throwing(int number) noexcept { return 2 * number; }

struct LvalueFunction {
    int operator()(int number) & { return number + 1; }
};

struct ConstantLvalueFunction {
    Outcome operator()(Call& call, int number) const& noexcept { return call.give(number + 2); }
};

struct InheritedFunction : LvalueFunction {};

struct alignas(256) AlignedFunction {
    bool operator()() const { return address(this) % 256 == 0; }
};

struct UnmovableFunction {
    UnmovableFunction() = default;
    UnmovableFunction(const UnmovableFunction& /*other*/) { throw std::runtime_error("it stays here"); }
    UnmovableFunction& operator=(const UnmovableFunction&) = delete;
    ~UnmovableFunction() = default;
    void operator()() const {}
};

TEST(Callables, EveryKindOfFunctionBinds) {
    Host host;
    host.vm.function("Pointer", twice_without_throwing);
    host.vm.function("Lvalue", LvalueFunction());
    host.vm.function("Constant", ConstantLvalueFunction());
    host.vm.function("Inherited", InheritedFunction());
    host.vm.function("Wrapped", std::function<int(int)>(twice_without_throwing));
    host.vm.function("Counting", [count = 0]() mutable noexcept { return ++count; });
    host.vm.function("Owning", [owned = std::make_unique<int>(7)] { return *owned; });
    host.vm.function("Aligned", AlignedFunction());
    EXPECT_EQ(host.run("print(Pointer(2), Lvalue(2), Constant(3), Inherited(5), Wrapped(4), Counting(), Counting(), "
                       "Owning(), Aligned());"),
              "4 3 5 6 8 1 2 7 true");
}

TEST(Callables, ACaptureLivesAsLongAsItsBinding) {
    const auto shared = std::make_shared<int>();
    {
        Host host;
        host.vm.function("Keep", [shared] {}).on_cancel([shared] {});
        EXPECT_EQ(shared.use_count(), 3);
        host.vm.function("no name", [shared] {}).on_cancel([shared] {});
        EXPECT_EQ(shared.use_count(), 3);
    }
    EXPECT_EQ(shared.use_count(), 1);
}

TEST(Callables, OneThatCannotBeKeptIsAFailedBinding) {
    Host host;
    host.vm.function("Stay", UnmovableFunction()).doc("Nothing is bound.");
    EXPECT_TRUE(mentions(host.vm.status().error().message, "it stays here"));
    EXPECT_TRUE(fails(host.start("Stay();"), "compile"));
}

TEST(Callables, AStatusIsCopiedAndMovedWithItsError) {
    const std::string message(100, 'm');
    const Status failed = Error{"type", message};
    Status status = failed;
    const Status& same = status;
    status = same;
    status = status.error();
    Status moved = std::move(status);
    EXPECT_TRUE(fails(moved, "type", message));
    EXPECT_TRUE(fails(failed, "type", message));
    moved = Status();
    EXPECT_TRUE(moved);
    EXPECT_EQ(moved.error().kind, "");
    moved = Result<int>(Error{"index", message});
    EXPECT_TRUE(fails(moved, "index", message));
}

}  // namespace
}  // namespace bide::tests
