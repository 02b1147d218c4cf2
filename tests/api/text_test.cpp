// Texts as a host sees them, and plurals and selects against ICU.
#include <unicode/msgfmt.h>
#include <unicode/numberformatter.h>
#include <unicode/plurrule.h>
#include <unicode/ulocdata.h>

#include "base/plural_tables.hpp"
#include "base/plurals.hpp"
#include "tests/api/host.hpp"

namespace bide::tests {
namespace {

constexpr const char* french = "msgctxt \"hi\"\nmsgid \"Hi\"\nmsgstr \"Salut\"\n";

TEST(Texts, AHostShowsALockedLineAgainInAnotherLanguage) {
    Host host;
    host.scripts["locale/fr.po"] = french;
    host.vm.dialogue_functions("Ui.Speak", "Ask");
    host.vm.function("Ui.Speak", [](Call& call, const Value&, std::string_view) { (void)call.ticket(); });
    ASSERT_EQ(host.run(R"(: "Hi" @hi #warm #voice:low;)"), "");
    const auto line = [&] { return *host.vm.pending_locks()->at(0).arguments.at(1).as<Text>(); };
    EXPECT_EQ(*line().id(), "hi");
    EXPECT_EQ(*line().tags(), (std::vector<std::string>{"warm", "voice:low"}));
    ASSERT_TRUE(host.vm.set_language("fr-CA"));
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(*line().source_text(), "Hi");
    EXPECT_EQ(*line().text(), "Salut");
    host.scripts["locale/fr.po"] = "msgctxt \"hi\"\nmsgid \"Hi\"\nmsgstr \"Bonjour\"\n";
    EXPECT_EQ(host.vm.reload()->changed_catalogues, std::vector<std::string>{"locale/fr.po"});
    EXPECT_EQ(*line().text(), "Bonjour");
    EXPECT_TRUE(fails(host.vm.set_language("no/such"), "argument"));
}

TEST(Texts, AFiberThatTookAStringReplaysInAnotherLanguage) {
    Host host;
    host.scripts["locale/fr.po"] = french;
    host.vm.function("Show", [](Call& call, const std::string&) { call.wait_ticks(1); });
    host.vm.fiber("Say", {.version = 1}, [](Fiber& fiber, const Value&, const std::string& words) -> Status {
        return fiber.call("Show", words);
    });
    ASSERT_EQ(host.run(R"(: "Hi" @hi; print("done");)"), "");
    ASSERT_TRUE(host.vm.set_language("fr"));
    ASSERT_TRUE(host.vm.load(host.save()));
    EXPECT_EQ(host.tick(), "done");
}

TEST(Texts, AHostMayLookUpItsOwnTranslations) {
    Host host({.translate = [](const TranslationRequest& request) -> std::optional<std::string> {
        if (request.language != "pt") return std::nullopt;
        return request.id == "good" ? "{n} gatos" : "{secret}";
    }});
    ASSERT_TRUE(host.vm.set_language("pt-BR"));
    EXPECT_EQ(host.run(R"(n = 2; for (i in 0..2) print("{n} cats" @good, @"dogs");)"), "2 gatos dogs|2 gatos dogs");
    EXPECT_EQ(host.tick(), "!translation");
}

std::string utf8_of(const icu::UnicodeString& text) {
    std::string bytes;
    return text.toUTF8String(bytes);
}

TEST(Plurals, EveryLanguageAgreesWithIcu) {
    UErrorCode fault = U_ZERO_ERROR;
    UVersionInfo version;
    ulocdata_getCLDRVersion(version, &fault);
    if (version[0] != base::cldr_version) GTEST_SKIP() << "this ICU has another version of CLDR";
    std::vector<double> numbers{-1,  -2,      1e3,  2e4,  4e4,  1e5,  11e5, 1e6,
                                2e6, 1e6 + 1, 1e12, 0.01, 0.11, 0.21, 1.12, 11.1};
    for (int count = 0; count < 130; ++count) numbers.insert(numbers.end(), {count + 0.0, count / 10.0});
    for (const base::PluralLanguage& language : base::plural_languages) {
        const std::unique_ptr<icu::PluralRules> theirs{icu::PluralRules::forLocale(icu::Locale(language.tag), fault)};
        ASSERT_TRUE(U_SUCCESS(fault)) << language.tag;
        const base::PluralRules ours = base::PluralRules::of(language.tag);
        // Given a double, ICU miscounts the decimals of some, such as 1.12.
        const auto writer =
            icu::number::NumberFormatter::withLocale("en").precision(icu::number::Precision::unlimited());
        for (const double number : numbers) {
            ASSERT_EQ(ours.category_of(number), utf8_of(theirs->select(writer.formatDouble(number, fault), fault)))
                << language.tag << ' ' << number;
        }
    }
}

TEST(Plurals, ArmsAreChosenAsIcuChoosesThem) {
    const std::string wording =
        "{g, select, a {A{n, plural, one {o#} =1 {x} few {f# {g, select, a {#} other {}}} other {r#}}} other {B#}}";
    const std::string script = "g = args[0]; n = args[1]; print(@\"" + wording + "\");";
    Host host({.source_language = "pl"});
    UErrorCode fault = U_ZERO_ERROR;
    const icu::MessageFormat theirs(icu::UnicodeString::fromUTF8(wording), icu::Locale("pl"), fault);
    for (const std::string gender : {"a", "b"}) {
        for (const int number : {0, 1, 2, 5, 12, 22}) {
            const icu::UnicodeString names[] = {"g", "n"};
            const icu::Formattable values[] = {gender.c_str(), number};
            icu::UnicodeString wanted;
            EXPECT_EQ(host.run(script, {}, host.vm.list({gender, number})),
                      utf8_of(theirs.format(names, values, 2, wanted, fault)));
        }
    }
}

}  // namespace
}  // namespace bide::tests
