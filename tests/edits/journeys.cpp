#include "tests/edits/author.hpp"

namespace bide::edits {

Author::Text Author::meanwhile() {
    const std::size_t kind = below(6);
    if (kind == 0) return episodes(1);
    return kind == 1 ? "" : part([this] { return pause(); });
}

Author::Text Author::carry(const Text& made, const Reader& read) {
    const std::size_t kind = below(12);
    if (kind < 3) return carry_in_data(made, read);
    if (kind < 6) return carry_by_call(made, read);
    if (kind < 7) return carry_to_process(made, read);
    const Text variable = kind == 9 ? lasting_name("pick") : name("pick");
    const Text between = meanwhile();
    if (kind == 7) {
        const Text copy = name("kept");
        const Text later = meanwhile();
        return fmt::format("var {0} = {1};\n{2}var {3} = {0};\n{4}{5}", variable, made, between, copy, later,
                           read(copy));
    }
    // An inner episode may hide this name.
    if (kind == 8) return fmt::format("{{\nvar pick = {};\n{}{}}}\n", made, between, read("pick"));
    if (kind == 9) declare(fmt::format("var {};\n", variable));
    return fmt::format("{}{} = {};\n{}{}", kind == 9 ? "" : "var ", variable, made, between, read(variable));
}

Author::Text Author::carry_in_data(const Text& made, const Reader& read) {
    struct Way {
        std::string_view put;
        std::string_view get;
    };
    static constexpr std::array<Way, 9> ways{{
        {"var {0} = {{{2}: {1}}};\n", "{0}.{1}"},
        {"var {0} = {{}};\n{0}.{2} = {1};\n", "{0}.{1}"},
        {"var {0} = {{}};\n{0}[\"{2}\"] = {1};\n", "{0}.{1}"},
        {"var {0} = {{inner: {{}}}};\n{0}.inner.{2} = {1};\n", "{0}.inner.{1}"},
        {"var {0} = [{1}];\n", "{0}[0]"},
        {"var {0} = [];\npush({0}, {1});\n", "{0}[0]"},
        {"var {0} = [nil];\nvar {2} = {0};\n{2}[0] = {1};\n", "{0}[0]"},
        {"var {0} = [];\nvar {2} = [{0}];\npush({2}[0], {1});\n", "{0}[0]"},
        {"${2} = {1};\n", "${1}"},
    }};
    const Way& way = ways.at(below(ways.size()));
    const Text holder = name("bag");
    const Text key = fmt::format("slot{}", ++names_);
    const Text between = meanwhile();
    return fmt::format(fmt::runtime(way.put), holder, made, key) + between +
           read(fmt::format(fmt::runtime(way.get), holder, key));
}

Author::Text Author::carry_by_call(const Text& made, const Reader& read) {
    const Text held = name("given");
    const Text called = name("step", Edit::rename_function);
    const auto later = [&](const Text& value) {
        const Text between = meanwhile();
        return between + read(value);
    };
    switch (below(8)) {
        case 0: return fmt::format("{}({});\n", function("settle", held, [&] { return later(held); }), made);
        case 1: {
            const Text passing = function("pass", "value", [&] { return meanwhile() + "return value;\n"; });
            return fmt::format("var {} = {}({});\n{}", held, passing, made, later(held));
        }
        case 2: {
            const Text between = meanwhile();
            return fmt::format("fn {0}() {{\nvar made = {1};\n{2}return made;\n}}\nvar {3} = {0}();\n{4}", called, made,
                               between, held, later(held));
        }
        case 3: {
            const Text between = meanwhile();
            return fmt::format("var {0} = {1};\nvar {2} = fn () {{\n{3}}};\n{4}{2}();\n", held, made, called,
                               later(held), between);
        }
        case 4:
            return fmt::format("var {0};\nvar {1} = fn () {{\n{0} = {2};\n}};\n{1}();\n{3}", held, called, made,
                               later(held));
        case 5: {
            const Text maker = function("keep", held, [&] { return "return fn () {\n" + later(held) + "};\n"; });
            return fmt::format("var {0} = {1}({2});\n{3}{0}();\n", called, maker, made, meanwhile());
        }
        case 6: {
            // The operand waits while another call is under way.
            const Text slow = function("delay", "", [&] { return meanwhile(); });
            return fmt::format("var {} = [{}, {}()][0];\n{}", held, made, slow, read(held));
        }
        default:
            declarations_["lib"] += fmt::format(
                "var {0};\nfn set_{1}(value) {{\n{0} = value;\n}}\nfn get_{1}() {{\nreturn {0};\n}}\n", held, called);
            const Text prefix = script_ != "lib" ? "lib." : "";
            return fmt::format("{}set_{}({});\n{}", prefix, called, made, later(prefix + "get_" + called + "()"));
    }
}

Author::Text Author::carry_to_process(const Text& made, const Reader& read) {
    const Text held = name("news");
    const Text event = word();
    const Text between = meanwhile();
    switch (below(6)) {
        case 0:
            story_.has_one_thread = false;
            return fmt::format("var {0} = spawn {{\nreturn {1};\n}};\n{2}{3}", held, made, between,
                               read("await(" + held + ")"));
        case 1:
            return fmt::format(
                "var ear_{0} = on(\"{0}\", fn ({1}) {{\n{2}{3}raise(\"{0} done\");\n}});\nraise(\"{0}\", {4});\n"
                "lock(\"{0} done\");\ncancel(ear_{0});\n",
                event, held, between, read(held), made);
        case 2:
            return fmt::format("var box_{0} = inbox(\"{0}\");\nraise(\"{0}\", {1});\n{2}var {3} = take(box_{0});\n{4}",
                               event, made, between, held, read(held));
        case 3: return fmt::format("try {{\nthrow {};\n}} catch ({}) {{\n{}{}}}\n", made, held, between, read(held));
        case 4: {
            const Text script = scene([&] {
                const Text first = meanwhile();
                return first + read("args");
            });
            return fmt::format("{}await(start({}, nil, {}));\n", between, script, made);
        }
        default:
            const Text script = scene([&] { return read("$" + event); });
            return fmt::format("${} = {};\n{}await(start({}));\n", event, made, between, script);
    }
}

}  // namespace bide::edits
