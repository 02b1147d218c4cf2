#include "bide/history.hpp"

#include <fmt/format.h>

#include <deque>
#include <map>

#include "runtime/api/save_data.hpp"

namespace bide {

using runtime::SharedSource;

class detail::HistoryData {
public:
    using SharedSave = std::shared_ptr<const SaveData>;

    /// Its own bytes, apart from its sources.
    static std::size_t size_of(const runtime::SaveImage& image) {
        return sizeof(SharedSave) + sizeof(SaveData) + image.header.label.size() +
               (image.sources.capacity() * sizeof(SharedSource)) + image.state.capacity() + image.host_data.capacity();
    }

    [[nodiscard]] const std::deque<SharedSave>& entries() const { return entries_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_; }

    void add(SaveData image) {
        try {
            // Another VM has its own copy of a text that is here already.
            for (SharedSource& source : image.sources) source = users_.try_emplace(source).first->first;
            entries_.push_back(std::make_shared<SaveData>(std::move(image)));
        } catch (...) {
            std::erase_if(users_, [](const auto& held) { return held.second == 0; });
            throw;
        }
        bytes_ += size_of(*entries_.back());
        for (const SharedSource& source : entries_.back()->sources) {
            if (++users_.find(source)->second == 1) bytes_ += source->size();
        }
    }

    void drop_oldest() noexcept {
        release(*entries_.front());
        entries_.pop_front();
    }

    void drop_newest() noexcept {
        release(*entries_.back());
        entries_.pop_back();
    }

private:
    /// Reads the texts only if they are separate copies of one length.
    struct ByText {
        bool operator()(const SharedSource& left, const SharedSource& right) const {
            if (left->size() != right->size()) return left->size() < right->size();
            return left != right && *left < *right;
        }
    };

    void release(const SaveData& entry) noexcept {
        bytes_ -= size_of(entry);
        for (const SharedSource& source : entry.sources) {
            const auto held = users_.find(source);
            if (--held->second > 0) continue;
            bytes_ -= source->size();
            users_.erase(held);
        }
    }

    std::deque<SharedSave> entries_;
    std::map<SharedSource, std::size_t, ByText> users_;  ///< How many entries hold each source.
    std::size_t bytes_ = 0;
};

History::History() noexcept = default;
History::History(const HistoryLimits& limits) noexcept : limits_(limits) {}
History::History(History&& other) noexcept = default;
History& History::operator=(History&& other) noexcept = default;
History::~History() = default;

Status History::record(Vm& vm, const SaveOptions& options) {
    return detail::Core::enter<Status>(detail::Access::core(vm), [&](detail::Core& core) -> Status {
        const auto passes = [](std::size_t amount, std::size_t limit) { return limit != 0 && amount > limit; };
        detail::SaveData image{detail::take_image(core, options)};
        image.compress_state();
        image.sources.shrink_to_fit();
        std::size_t alone = detail::HistoryData::size_of(image);
        for (const SharedSource& source : image.sources) alone += source->size();
        if (passes(alone, limits_.bytes)) {
            return Error{"save",
                         fmt::format("the snapshot takes {} bytes with its sources, and the History's limit is {}",
                                     alone, limits_.bytes)};
        }
        if (!data_) data_ = std::make_unique<detail::HistoryData>();
        data_->add(std::move(image));
        while (passes(size(), limits_.entries) || passes(bytes(), limits_.bytes)) data_->drop_oldest();
        return {};
    });
}

Result<Save> History::at(std::size_t index) const {
    return detail::guard<Result<Save>>([&]() -> Result<Save> {
        if (index >= size()) {
            return Error{"index", fmt::format("there is no entry {} in a History of size {}", index, size())};
        }
        Save save;
        save.data_ = data_->entries()[index];
        return save;
    });
}

void History::truncate(std::size_t count) noexcept {
    while (size() > count) data_->drop_newest();
}

std::size_t History::size() const noexcept { return data_ ? data_->entries().size() : 0; }

std::size_t History::bytes() const noexcept { return data_ ? data_->bytes() : 0; }

}  // namespace bide
