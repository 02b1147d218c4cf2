// Follows a WebAssembly module byte by byte, to say what the next one depends on. A wrong guess only costs size.
#pragma once

#include <array>
#include <cstdint>

namespace bide::packing {

inline constexpr uint32_t context_count = 8;

/// What a byte is part of.
enum class Kind : uint8_t {
    outside,
    opcode,
    local,
    alignment,
    offset,
    constant,
    callee,
    label,
    type,
    continuation,
    other
};

inline constexpr uint32_t kind_count = static_cast<uint32_t>(Kind::other) + 1;

class Cursor {
public:
    /// Of the next byte.
    [[nodiscard]] uint32_t kind() const { return static_cast<uint32_t>(kind_); }

    /// Hashes of what has gone before. The same one again suggests the same byte again.
    [[nodiscard]] std::array<uint32_t, context_count> contexts() const {
        const uint32_t here = hash_ + static_cast<uint32_t>(count_);
        const bool is_code = kind_ != Kind::outside;
        const uint32_t last_opcode = opcodes_ & 0xFFU;
        std::array<uint32_t, context_count> contexts{
            mix(here, is_code ? body_end_ : 0),
            mix(here + 10, recent_[0]),
            mix(here + 20, recent_[1]),
            mix(here + 30, recent_[3]),
            mix(here + 40, is_code ? opcodes_ & 0xFF'FFFFU : recent_[2]),
            mix(mix(here + 50, opcodes_), older_opcodes_ & (is_code ? 0xFF'FFFFU : 0xFFFFU))};
        if (!is_code) {
            // Tables have rows of 4 or 8 bytes.
            contexts[6] = mix(here + 60, (opcodes_ >> 24U) * 4 + position_ % 4);
            contexts[7] = mix(here + 70, (older_opcodes_ >> 24U) * 8 + position_ % 8);
        } else if (kind_ == Kind::local) {
            contexts[6] = mix(mix(here + 60, last_set_), last_opcode);
            contexts[7] = mix(mix(here + 70, locals_ & 0xFFFFU), last_opcode);
        } else {
            const bool is_opcode = kind_ == Kind::opcode;
            const Local& local = about_locals_[locals_ & 0xFFU];
            contexts[6] = mix(mix(here + 60, !is_opcode && has_number() ? last_number_ : last_callee_), last_opcode);
            contexts[7] = last_opcode == local_get ? mix(mix(here + 70, local.origin), is_opcode ? local.sequel : 0)
                                                   : mix(here + 80, last_by_opcodes_[place_of_opcodes()]);
        }
        return contexts;
    }

    void pass(uint8_t byte) {
        hash_ = mix(hash_, byte);
        if (position_++ == section_end()) {
            section_ = byte;
            count_ = Count::section_size;
        } else if (kind_ == Kind::opcode) {
            pass_opcode(byte);
        } else if (count_ != Count::none || section_ == code_section) {
            pass_number(byte);
        } else {
            opcode_ = byte;
            finish_instruction(0);
        }
        if (position_ == body_end_) {
            count_ = Count::body_size;
            kind_ = operand_ = Kind::other;
        }
        if (position_ == section_end()) kind_ = operand_ = Kind::outside;
    }

private:
    /// A number that says how much follows it.
    enum class Count : uint8_t { none, section_size, functions, body_size, locals, operands };

    /// Hashes of the instruction that gave it its value, and of the one that followed when it was last read.
    struct Local {
        uint32_t origin = 0;
        uint32_t sequel = 0;
    };

    static constexpr uint32_t preamble_size = 8;
    static constexpr uint8_t code_section = 10;
    static constexpr uint8_t branch_table = 0x0E;
    static constexpr uint8_t call_indirect = 0x11;
    static constexpr uint8_t local_get = 0x20;
    static constexpr uint8_t float_constant = 0x43;
    static constexpr uint8_t double_constant = 0x44;
    static constexpr uint8_t prefix = 0xFC;

    static uint32_t mix(uint32_t hash, uint32_t value) {
        return ((hash ^ (hash >> 15U)) * 0x2C1B'3C6D + value + 1) * 0x297A'2D39;
    }

    static Kind kind_after(uint8_t opcode) {
        if (opcode >= 0x20 && opcode <= 0x22) return Kind::local;
        if (opcode >= 0x28 && opcode <= 0x3E) return Kind::alignment;
        switch (opcode) {
            case 0x41:
            case 0x42: return Kind::constant;
            case 0x10: return Kind::callee;
            case 0x02:
            case 0x03:
            case 0x04:
            case 0x06: return Kind::type;
            case 0x09:
            case 0x0C:
            case 0x0D:
            case 0x18: return Kind::label;
            case 0x07:
            case 0x08:
            case 0x23:
            case 0x24:
            case branch_table:
            case call_indirect:
            case float_constant:
            case double_constant:
            case prefix: return Kind::other;
            default: return Kind::opcode;
        }
    }

    [[nodiscard]] uint32_t section_end() const { return preamble_size + sections_size_; }
    [[nodiscard]] bool has_number() const { return operand_ == Kind::offset || operand_ == Kind::constant; }
    [[nodiscard]] uint32_t place_of_opcodes() const { return mix(opcodes_ & 0xFFFFU, opcode_) >> 20U; }

    void pass_opcode(uint8_t opcode) {
        opcode_ = opcode;
        kind_ = operand_ = kind_after(opcode);
        operands_left_ = opcode == call_indirect ? 2 : 1;
        if (opcode == float_constant) operands_left_ = sizeof(float);
        if (opcode == double_constant) operands_left_ = sizeof(double);
        if (opcode == branch_table || opcode == prefix) count_ = Count::operands;
        if (kind_ == Kind::opcode) finish_instruction(0);
    }

    void pass_number(uint8_t byte) {
        number_ |= (byte & 0x7FU) << (shift_ % 32);
        if (byte > 0x7F && (count_ != Count::none || (opcode_ != float_constant && opcode_ != double_constant))) {
            shift_ += 7;
            if (kind_ != Kind::outside) kind_ = Kind::continuation;
            return;
        }
        const uint32_t number = number_;
        const Count count = count_;
        number_ = shift_ = 0;
        count_ = Count::none;
        kind_ = operand_;
        if (count == Count::section_size) {
            sections_size_ = position_ + number - preamble_size;
            if (section_ == code_section) count_ = Count::functions;
        } else if (count == Count::functions || count == Count::body_size) {
            if (count == Count::body_size) body_end_ = position_ + number;
            kind_ = operand_ = Kind::other;
            count_ = count == Count::functions ? Count::body_size : Count::locals;
        } else if (operand_ == Kind::alignment) {
            kind_ = operand_ = Kind::offset;
            return;
        } else {
            if (count == Count::locals) operands_left_ = number * 2 + 1;
            if (count == Count::operands) operands_left_ = operands_after(number) + 1;
            if (--operands_left_ == 0) kind_ = Kind::opcode;
            if (operands_left_ != 0 && opcode_ != branch_table) return;
        }
        finish_instruction(number);
    }

    /// Of the prefixed instructions, memory.copy and memory.fill have any.
    [[nodiscard]] uint32_t operands_after(uint32_t first) const {
        if (opcode_ == branch_table) return first + 1;
        return first == 10 || first == 11 ? 12 - first : 0;
    }

    void finish_instruction(uint32_t number) {
        if ((opcodes_ & 0xFFU) == local_get)
            about_locals_[locals_ & 0xFFU].sequel = operand_ == Kind::local ? opcode_ : hash_;
        last_by_opcodes_[place_of_opcodes()] = hash_;
        if (operand_ == Kind::callee) last_callee_ = number;
        if (has_number()) last_number_ = number;
        if (operand_ == Kind::local) locals_ = locals_ << 8U | (number & 0xFFU);
        if (operand_ == Kind::local && opcode_ != local_get) {
            last_set_ = number;
            about_locals_[number & 0xFFU] = {.origin = recent_[0]};
        }
        recent_ = {hash_, mix(recent_[0], hash_), mix(recent_[1], hash_), mix(recent_[2], hash_)};
        older_opcodes_ = older_opcodes_ << 8U | opcodes_ >> 24U;
        opcodes_ = opcodes_ << 8U | opcode_;
        hash_ = 0;
    }

    // All begin at zero, so that they take no room in the download.
    Kind kind_ = Kind::outside;
    uint32_t position_ = 0;
    uint8_t section_ = 0;
    uint32_t sections_size_ = 0;
    uint32_t body_end_ = 0;

    // The instruction under way. Outside the code, each byte stands for one.
    uint8_t opcode_ = 0;
    uint32_t hash_ = 0;
    uint32_t operands_left_ = 0;
    Kind operand_ = Kind::outside;
    Count count_ = Count::none;
    uint32_t number_ = 0;
    uint32_t shift_ = 0;

    std::array<uint32_t, 4> recent_{};  ///< Hashes of the last one to four instructions.
    uint32_t opcodes_ = 0;              ///< The last four, a byte each.
    uint32_t older_opcodes_ = 0;
    uint32_t locals_ = 0;  ///< The last four that were named.
    uint32_t last_set_ = 0;
    uint32_t last_callee_ = 0;
    uint32_t last_number_ = 0;
    std::array<Local, 256> about_locals_{};
    std::array<uint32_t, 4096> last_by_opcodes_{};
};

}  // namespace bide::packing
