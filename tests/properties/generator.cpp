// Grows a program from the forms of the grammar.
#include <algorithm>
#include <map>

#include "tests/properties/grammar.hpp"
#include "tests/properties/program.hpp"

namespace bide::properties {
namespace {

constexpr int deepest_block = 3;
constexpr int deepest_expression = 2;

struct Place {
    unsigned offers = locks;
    int blocks = 0;
    int expressions = 0;
};

class Generator {
public:
    // Each program leaves some forms out and favours others, so that rare ones meet.
    explicit Generator(std::uint64_t seed) : dice_(seed) {
        for (const Rule& rule : grammar()) {
            std::vector<Form>& forms = forms_[rule.letter] = rule.forms;
            for (std::size_t index = 1; index < forms.size(); ++index) {
                forms[index].weight *= static_cast<unsigned>(dice_.below(4));
            }
        }
    }

    Phrase expand(std::string_view form, Place place) {
        const std::string number = std::to_string(++last_number_);
        const std::size_t outer_scope = scope_.size();
        Phrase phrase;
        for (std::size_t at = 0; at < form.size();) {
            const std::size_t mark = std::min(form.find('@', at), form.size());
            phrase.parts.push_back({std::string(form.substr(at, mark - at))});
            if (mark == form.size()) break;
            const char letter = form[mark + 1];
            at = mark + 2;
            if (letter == '+') {
                const char kind = form[at++];
                scope_.push_back({kind, kind + number});
            } else if (letter == '-') {
                scope_.resize(outer_scope);
            } else {
                phrase.parts.push_back(letter == '#' ? Phrase{number} : fill(letter, place));
            }
        }
        if (!form.starts_with("var ")) scope_.resize(outer_scope);
        return phrase;
    }

private:
    struct Variable {
        char kind;
        std::string name;
    };

    Phrase fill(char letter, Place place) {
        switch (letter) {
            case '1': return {std::to_string(1 + dice_.below(3))};
            case '.': {
                Phrase items;
                for (int item = 0; item < 64; ++item) items.text += std::to_string(item) + ",";
                return items;
            }
            case 'B': return block(place, place.offers);
            case 'O': return block(place, place.offers | in_loop);
            case 'R': return block(place, place.offers & locks);
            case 'D': return block(place, nothing);
            case 'P': return block(place, locks);
            case 'F': return block(place, locks | in_function);
            case 'I': return line(dice_.below(4) == 0 ? 'G' : 'H', {nothing});
            default: return forms_.contains(letter) ? choose(letter, place) : variable(letter);
        }
    }

    Phrase block(Place place, unsigned offers) {
        const std::size_t outer_scope = scope_.size();
        Phrase phrase;
        for (std::size_t left = 1 + dice_.below(place.blocks == 0 ? 4 : 3); left > 0; --left) {
            phrase.parts.push_back(line('T', {offers, place.blocks + 1}));
        }
        scope_.resize(outer_scope);
        return phrase;
    }

    Phrase line(char letter, Place place) {
        Phrase phrase = choose(letter, place);
        phrase.parts.push_back({"\n"});
        return phrase;
    }

    Phrase choose(char letter, Place place) {
        const Rule& rule = *std::ranges::find(grammar(), letter, &Rule::letter);
        const bool is_statement = rule.simplest.empty();
        const bool may_nest = is_statement ? place.blocks < deepest_block : place.expressions++ < deepest_expression;
        const unsigned offers = place.offers | (may_nest ? nests : nothing);
        std::vector<std::string_view> choices;
        for (const Form& form : forms_[letter]) {
            if ((form.needs & ~offers) == 0) choices.insert(choices.end(), form.weight, form.text);
        }
        Phrase phrase = expand(choices[dice_.below(choices.size())], place);
        phrase.simplest = rule.simplest;
        return phrase;
    }

    // The latest is favoured, as it is in a frame and the first few are not.
    Phrase variable(char kind) {
        std::vector<std::string> names;
        for (const Variable& each : scope_) {
            if (each.kind == kind) names.push_back(each.name);
        }
        return {dice_.below(3) == 0 ? names.back() : names[dice_.below(names.size())]};
    }

    Dice dice_;
    std::map<char, std::vector<Form>> forms_;
    std::vector<Variable> scope_{
        {'i', "i0"},     {'n', "$number"}, {'n', "n0"}, {'l', "$list"},     {'l', "l0"}, {'m', "$map"}, {'m', "m0"},
        {'v', "$value"}, {'v', "v0"},      {'f', "f0"}, {'f', "$function"}, {'s', "s0"}, {'p', "p0"},
    };
    int last_number_ = 1;
};

}  // namespace

Phrase generate(std::uint64_t seed) { return Generator(seed).expand(program_form(), {}); }

}  // namespace bide::properties
