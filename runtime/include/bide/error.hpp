// How failure is reported. These types own their text, so they outlive the VM and may cross threads.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace bide {

/// One mistake that the compiler found.
struct Diagnostic {
    std::string file{};        ///< The path that the loader gave for the script.
    std::uint32_t line = 0;    ///< From 1, or 0 if the mistake is in the file as a whole.
    std::uint32_t column = 0;  ///< From 1, in code points.
    std::uint32_t length = 0;  ///< How many code points of that line are marked.
    std::string message{};
    std::string hint{};         ///< Empty if there is none.
    std::string source_line{};  ///< Without its line end.
    std::string code{};  ///< Names the kind of mistake, as `unknown-name` does. Unlike the message, it never changes.
};

/// One call under way in a process.
struct StackFrame {
    std::string function{};  ///< Empty for a file's top level.
    std::string file{};      ///< The path that the loader gave for the script.
    std::uint32_t line = 0;
};

/// Why a process or a call of the host's failed.
///
/// | kind | cause |
/// | --- | --- |
/// | `type index argument stack gone lock assert script native budget memory` | as in the language |
/// | `thrown`, or any other word | a script threw a value with no kind, or with that kind |
/// | `compile` | a script has mistakes, which `diagnostics` lists |
/// | `save` | a save cannot be made, read or loaded |
/// | `bundle` | a bundle cannot be opened |
/// | `file` | a file cannot be read or written |
/// | `translation` | a catalogue, or an entry of one, cannot be used; nothing has failed |
/// | `cancelled` | a fiber native must return |
/// | `usage` | the host broke a rule of this API |
struct Error {
    std::string kind{};
    std::string message{};
    std::vector<StackFrame> trace{};  ///< Innermost call first. Empty if no script was running.
    std::vector<Diagnostic> diagnostics{};
    std::uint64_t process = 0;  ///< The number of the process that failed, or 0.
    std::string detail{};       ///< Lines for people: of a failed `assert`, its condition and operands.
};

/// The text to show a person: place, message, marked source line and hint. It ends in a newline, and control
/// characters from the script are written as escapes.
[[nodiscard]] std::string to_text(const Diagnostic& diagnostic);

/// The same for an error: its diagnostics if it has any, else its place, kind, message, detail and trace.
[[nodiscard]] std::string to_text(const Error& error);

/// Success, or an Error.
class Status {
public:
    Status() noexcept {}  // NOLINT(modernize-use-equals-default): the union forbids it.
    Status(const Error& error) { copy(error); }
    Status(Error&& error) noexcept { take(error); }
    // Only a failure leaves the inline code, which keeps every user of a Status small.
    Status(const Status& other) {
        if (other.failed_) copy(other.error_);
    }
    Status(Status&& other) noexcept {
        if (other.failed_) take(other.error_);
    }
    Status& operator=(const Status& other) { return *this = Status(other); }
    Status& operator=(Status&& other) noexcept {
        if (this == &other) return *this;
        if (failed_) clear();
        if (other.failed_) take(other.error_);
        return *this;
    }
    ~Status() {
        if (failed_) clear();
    }

    [[nodiscard]] bool ok() const noexcept { return !failed_; }
    explicit operator bool() const noexcept { return ok(); }

    /// The error, which lives as long as this object. After a success it is an Error with no kind.
    [[nodiscard]] const Error& error() const noexcept { return failed_ ? error_ : no_error(); }

private:
    static const Error& no_error() noexcept;
    void copy(const Error& error);
    void take(Error& error) noexcept;
    void clear() noexcept;

    union {
        Error error_;
    };
    bool failed_ = false;
};

/// A value, or an Error. After a failure the value is `T{}`, so reading it unchecked is never undefined.
template <class T>
class Result : public Status {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(const Error& error) : Status(error), value_() {}
    Result(Error&& error) : Status(std::move(error)), value_() {}

    [[nodiscard]] T& operator*() & noexcept { return value_; }
    [[nodiscard]] const T& operator*() const& noexcept { return value_; }
    /// By value, so that `for (auto& x : *f())` does not dangle.
    [[nodiscard]] T operator*() && { return std::move(value_); }
    T* operator->() noexcept { return &value_; }
    const T* operator->() const noexcept { return &value_; }

private:
    T value_;
};

}  // namespace bide
