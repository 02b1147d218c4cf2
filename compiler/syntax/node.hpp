#pragma once

#include <span>

#include "compiler/syntax/node_kind.hpp"
#include "compiler/syntax/token.hpp"

namespace bide::compiler {

struct Symbol;
struct FunctionScope;
class Node;

// What a Text has besides its children.
struct TextDetails {
    struct Placeholder {
        std::string_view name;  // In the wording.
        Node* value;            // One of the children.
    };

    std::string_view id;       // Or empty.
    std::string_view wording;  // See base/wording.hpp.
    std::span<const std::string_view> tags;
    std::span<const Placeholder> placeholders;  // In the order of the source. One that is repeated is here once.
    uint32_t end_of_string;                     // Where an id is written.
    bool is_said;                               // It is a line's, so `seen` counts it.
};

// Some siblings, in order.
class Nodes {
public:
    struct Iterator {
        Node* node;
        uint32_t left;

        Node& operator*() const { return *node; }
        Iterator& operator++();
        bool operator==(const Iterator& other) const { return left == other.left; }
    };

    Nodes(Node* first, uint32_t size) : first_{first}, size_{size} {}

    Iterator begin() const { return {first_, size_}; }
    static Iterator end() { return {nullptr, 0}; }
    uint32_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Node& front() const { return *first_; }

    // These step through the siblings that they pass. There must be as many.
    Nodes without_first(uint32_t count = 1) const;
    Node& operator[](uint32_t position) const { return without_first(position).front(); }
    Node& back() const { return (*this)[size_ - 1]; }

    Nodes without_last() const { return {first_, size_ - 1}; }
    Nodes first(uint32_t most) const { return {first_, std::min(size_, most)}; }
    // Removes the front, and gives it.
    Node& take();

private:
    Node* first_;
    uint32_t size_;
};

// One shape for all syntax, so that a walk or a comparison need not know each kind. Code that does know the kind reads
// the children through a view in views.hpp.
class Node {
public:
    enum class Holds : uint8_t { nil, text, number, truth, falsehood };
    enum class Folding : uint8_t { untried, unknown, known };

    explicit Node(NodeKind of_kind) : kind{of_kind} {}

    NodeKind kind;
    TokenKind operation = TokenKind::end;  // Of an assignment; or the `for` or `while` of a statement that has one.
    TokenKind joiner = TokenKind::end;     // The operator before it, in an OperatorRun.
    bool has_call = false;                 // So a frame may stop, and anything may change, while it is evaluated.
    Holds holds = Holds::nil;              // Text for a name or a String; otherwise only a literal holds anything.
    Folding folding = Folding::untried;
    uint16_t height = 1;
    Span span;        // With any brackets around it.
    uint32_t at = 0;  // Where messages point: its operator, opening bracket, keyword or name.
    uint32_t joiner_at = 0;

    // For later stages, as `folding` is. The syntax library leaves them alone; see resolve/symbols.hpp.
    uint64_t value_bits = 0;
    union {
        Symbol* symbol = nullptr;  // Of a name or a declaration.
        FunctionScope* scope;      // Of a function, a spawn block or a branch.
        uint64_t folded;           // The bits of another expression's value, if that is `known`.
    };

    KindTraits traits() const { return traits_of(kind); }
    std::string_view text() const { return {text_data_, text_size_}; }
    double number() const { return number_; }
    const TextDetails& details() const { return *details_; }
    // Whether it is a name that the source does not spell, such as the `Say` of a line.
    bool is_implied() const { return (kind == NodeKind::name || kind == NodeKind::field) && span.begin == span.end; }
    Span name_span() const { return {at, is_implied() ? at : at + text_size_}; }

    Nodes children() const { return {first_, count_}; }
    // For `for (Node& child : node)`.
    Nodes::Iterator begin() const { return children().begin(); }
    static Nodes::Iterator end() { return Nodes::end(); }
    // Null for the last child of its parent.
    Node* next_sibling() const { return next_; }
    bool is_last() const { return next_ == nullptr; }

    void hold_text(std::string_view held) {
        holds = Holds::text;
        text_data_ = held.data();
        text_size_ = static_cast<uint32_t>(held.size());
    }
    void hold_number(double held) {
        holds = Holds::number;
        number_ = held;
    }
    void hold_details(const TextDetails& held) { details_ = &held; }
    // `last` is the child added before, or null.
    void add_child(Node& child, Node* last) {
        (last != nullptr ? last->next_ : first_) = &child;
        ++count_;
        has_call |= child.has_call;
        height = std::max<uint16_t>(height, child.height + 1);
    }
    // For `module.member`, which is one name once it is known that `module` is an import.
    void become_name() {
        kind = NodeKind::name;
        first_ = nullptr;
        count_ = 0;
    }
    // For a statement that cannot be resolved where it stands.
    void become_omitted() {
        become_name();
        kind = NodeKind::omitted;
    }

private:
    uint32_t count_ = 0;
    uint32_t text_size_ = 0;
    union {
        const char* text_data_ = nullptr;
        double number_;
        const TextDetails* details_;
    };
    Node* first_ = nullptr;
    Node* next_ = nullptr;
};

inline Nodes::Iterator& Nodes::Iterator::operator++() {
    node = node->next_sibling();
    --left;
    return *this;
}

inline Node& Nodes::take() {
    Node& taken = *first_;
    *this = {taken.next_sibling(), size_ - 1};
    return taken;
}

inline Nodes Nodes::without_first(uint32_t count) const {
    Nodes rest = *this;
    while (count-- > 0) rest.take();
    return rest;
}

}  // namespace bide::compiler
