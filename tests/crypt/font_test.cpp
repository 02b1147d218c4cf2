#include <gtest/gtest.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/ulocdata.h>
#include <unicode/uniset.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <set>
#include <sstream>

#include "editor/line_entry.hpp"
#include "view/art.hpp"
#include "view/text.hpp"

namespace sample {
namespace {

constexpr const char* european_languages =
    "ast az be bg br bs ca ce cs cv cy da de dsb el en eo es et eu fi fo fr fur fy ga gd gl gsw gv hr hsb hu hy is it "
    "ka kk kl ksh kw lb lt lv mk mt nb nl nn os pl pt rm ro ru sc se sk sl smn sq sr sr_Latn sv tr tt uk wae";

const Art& font_art() {
    static const bide::Result<Art> art = Art::read(CRYPT_DATA "/art");
    EXPECT_TRUE(art.ok()) << art.error().message;
    return *art;
}

bide::Result<Art> art_with_font(const std::string& font) {
    const std::filesystem::path folder = ::testing::TempDir() + "crypt-font-" + std::to_string(std::random_device()());
    std::filesystem::create_directory(folder);
    std::ofstream(folder / "palette.txt") << "colour @ FFFFFF\n";
    std::ofstream(folder / "font.txt") << font;
    bide::Result<Art> art = Art::read(folder.string());
    std::filesystem::remove_all(folder);
    return art;
}

constexpr int ink_margin = 4;

/// The rows of one column, from `ink_margin` above a capital to as far below the line.
std::vector<std::string> ink_of(const std::string& text, const Art& art = font_art()) {
    static Canvas canvas;
    const Rectangle area{0, 0, 2 * Art::letter_width, Art::line_height + 2 * ink_margin};
    canvas.fill(area, 0xFF000000);
    art.write(canvas, text, 0, ink_margin, 0xFFFFFFFF);
    std::vector<std::string> rows;
    for (std::ptrdiff_t y = 0; y < area.height; ++y) {
        std::string& row = rows.emplace_back();
        const auto pixels = canvas.pixels.begin() + y * Canvas::width;
        for (int x = 0; x < area.width; ++x) row += pixels[x] == 0xFF000000 ? '.' : '@';
    }
    return rows;
}

std::string utf8_of(const icu::UnicodeString& text) {
    std::string bytes;
    return text.toUTF8String(bytes);
}

/// CLDR's characters of that kind for the language, in both cases.
std::set<UChar32> exemplars(const std::string& language, ULocaleDataExemplarSetType kind) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalULocaleDataPointer data(ulocdata_open(language.c_str(), &status));
    EXPECT_NE(status, U_USING_DEFAULT_WARNING) << language;
    icu::UnicodeSet set;
    ulocdata_getExemplarSet(data.getAlias(), set.toUSet(), 0, kind, &status);
    EXPECT_TRUE(U_SUCCESS(status)) << language;
    std::set<UChar32> characters;
    // Sequences come after the single characters, and are made of them.
    for (int index = 0; set.charAt(index) > 0; ++index)
        characters.insert({set.charAt(index), u_toupper(set.charAt(index))});
    return characters;
}

std::vector<std::string> each_language() {
    std::istringstream stream(european_languages);
    return {std::istream_iterator<std::string>(stream), {}};
}

TEST(CryptFont, HasTheLettersAndPunctuationOfEuropesLanguages) {
    const auto box = ink_of("\x7F");
    for (const std::string& language : each_language()) {
        EXPECT_GE(exemplars(language, ULOCDATA_ES_STANDARD).size(), 36U) << language;
        std::string missing;
        for (const auto kind : {ULOCDATA_ES_STANDARD, ULOCDATA_ES_PUNCTUATION}) {
            for (const UChar32 character : exemplars(language, kind)) {
                const std::string text = utf8_of(icu::UnicodeString(character));
                if (ink_of(text) == box) missing += text;
            }
        }
        EXPECT_EQ(missing, "") << language;
    }
    for (const char* sign : {"€", "£", "₴", "₽", "№", "«", "„", "\u2011", "ẞ", "Ŋ", "Ǥ", "Ǯ"})
        EXPECT_NE(ink_of(sign), box) << sign;
}

TEST(CryptFont, DrawsNoTwoLettersOfAnAlphabetAlike) {
    for (const std::string& language : each_language()) {
        std::map<std::vector<std::string>, UChar32> seen;
        for (const UChar32 character : exemplars(language, ULOCDATA_ES_STANDARD)) {
            // Georgian's capitals are its small letters, set taller.
            if (ublock_getCode(character) == UBLOCK_GEORGIAN_EXTENDED) continue;
            const std::string text = utf8_of(icu::UnicodeString(character));
            const auto [first, is_new] = seen.emplace(ink_of(text), character);
            EXPECT_TRUE(is_new) << language << ": " << text << " and " << utf8_of(icu::UnicodeString(first->second));
        }
    }
}

TEST(CryptFont, DrawsDecomposedTextAsComposedAndWithinItsLine) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* decomposer = icu::Normalizer2::getNFDInstance(status);
    const auto box = ink_of("\x7F");
    int decomposed_count = 0;
    for (UChar32 character = 0xA0; character < 0x2000; ++character) {
        const icu::UnicodeString composed(character);
        const std::string text = utf8_of(composed);
        const auto ink = ink_of(text);
        if (ink == box || u_isalpha(character) == 0) continue;
        const std::string decomposed = utf8_of(decomposer->normalize(composed, status));
        decomposed_count += decomposed != text ? 1 : 0;
        EXPECT_EQ(ink_of(decomposed), ink) << text;
        EXPECT_EQ(columns_of(decomposed), 1) << text;
        for (int y = -ink_margin; const std::string& row : ink) {
            const bool is_in_line = y >= -Font::headroom && y < Art::line_height - Font::headroom;
            EXPECT_EQ(row.find('@', is_in_line ? Art::letter_width - 1 : 0), std::string::npos) << text << y;
            ++y;
        }
    }
    EXPECT_GT(decomposed_count, 400);
}

TEST(CryptFont, SetsAnAccentClearOfItsLetter) {
    std::string rows;
    for (const std::string& row : ink_of("Éí")) rows += row == "............" ? "|" : row + "|";
    EXPECT_EQ(rows,
              "||...@........|..@......@..|........@...|@@@@@.......|@......@@...|@@@@....@...|@.......@...|"
              "@.......@...|@@@@@..@@@..|||||||||");
    // Russian marks stress so, and Unicode has no one character for it.
    EXPECT_EQ(ink_of("а\u0301"), ink_of("á"));
}

TEST(CryptFont, BreaksNeitherAtANoBreakSpaceNorBeforeAnAccent) {
    using Lines = std::vector<std::string>;
    EXPECT_EQ(wrap("Ah oui\u00A0! Et toi\u202F?", 7), (Lines{"Ah", "oui\u00A0!", "Et", "toi\u202F?"}));
    EXPECT_EQ(wrap("e\u0301e\u0301e\u0301", 2), (Lines{"e\u0301e\u0301", "e\u0301"}));
    EXPECT_EQ(shorten("e\u0301e\u0301e\u0301", 2), "e\u0301…");
    EXPECT_EQ(ink_of("\u00A0\u202F"), ink_of(""));
    EXPECT_EQ(ink_of("a\u00ADb"), ink_of("ab"));
}

TEST(CryptFont, EditsALetterWithItsAccentsAsOne) {
    const std::string text = "жe\u0328\u0301ა";
    EXPECT_EQ(next_letter(text, 2), 7U);
    EXPECT_EQ(previous_letter(text, 10), 7U);
    EXPECT_EQ(previous_letter(text, 7), 2U);
    EXPECT_EQ(previous_letter(text, 2), 0U);
}

TEST(CryptFont, ReadsAFontOfGridsAlone) {
    const bide::Result<Art> art = art_with_font("letters e é U\n@. .@ @@\n");
    ASSERT_TRUE(art.ok()) << art.error().message;
    EXPECT_EQ(ink_of("eé", *art)[ink_margin], "@......@....");
    EXPECT_EQ(ink_of("e\u0301\u00A0", *art)[ink_margin], "@...........");
}

TEST(CryptFont, NamesTheLineOfAMistake) {
    const auto error_of = [](const std::string& line) {
        const bide::Result<Art> art = art_with_font("letters a\n@\n\nabove U+0301\n@\n\n" + line);
        return art ? "" : art.error().message.substr(art.error().message.rfind("font.txt"));
    };
    EXPECT_EQ(error_of("composed U+0301 á=a"), "");
    EXPECT_EQ(error_of("composed U+0300 à=a"), "font.txt:7: expected a mark from `above` or `below`");
    EXPECT_EQ(error_of("alike x=b"), "font.txt:7: there is no letter \"b\" yet");
    EXPECT_EQ(error_of("alike xa"), "font.txt:7: expected X=A, but found \"xa\"");
    EXPECT_EQ(error_of("dotted i"), "font.txt:7: there is no letter \"i\" yet");
}

}  // namespace
}  // namespace sample
