// The scene being edited, with its selection and its undo history.
#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "scene/comments.hpp"
#include "scene/scene.hpp"

namespace sample {

enum class Tone : std::uint8_t { plain, problem };

/// Change `scene`, and then `commit`. All that changed since the last commit is one step to undo.
class Document {
public:
    using Report = std::function<void(const std::string& line, Tone tone)>;

    explicit Document(Report on_report);

    /// Forgets the history.
    void reset(Scene opened, std::string file, Comments comments = {});
    void mark_saved(std::string file);
    [[nodiscard]] bool is_dirty() const { return is_dirty_; }
    /// Empty if it has never been saved.
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::string file_name() const;
    /// Those of the file as it was opened. No edit changes them, so what is brought back by undo has its own again.
    [[nodiscard]] const Comments& comments() const { return comments_; }

    /// Reports `what`, unless nothing has changed.
    void commit(const std::string& what);
    /// Goes back to the last commit.
    void revert() { scene = committed(); }
    [[nodiscard]] const Scene& committed() const { return steps_[current_].scene; }
    [[nodiscard]] bool can_undo() const { return current_ > 0; }
    [[nodiscard]] bool can_redo() const { return current_ + 1 < steps_.size(); }
    void undo();
    void redo();

    void select(std::set<Uuid> ids);
    void toggle(Uuid id);
    [[nodiscard]] const std::set<Uuid>& selection() const { return selection_; }
    [[nodiscard]] std::vector<Entity*> selected() const;
    /// The name of the one selected entity, or how many there are.
    [[nodiscard]] std::string describe_selection() const;

    // Each of these is a step.
    void create(const std::string& template_name, double x, double y);
    void duplicate_selection();
    void delete_selection();
    void resize(int width, int height);

    /// Puts the selected entities that far from where the last commit has them.
    void offset_selection(double x, double y);

    Scene scene;
    Templates templates;
    Report report;

private:
    struct Step {
        std::string what;
        Scene scene;
        std::set<Uuid> selection_before;
        std::set<Uuid> selection_after;
    };

    void commit(const std::string& what, std::set<Uuid> selection_after);
    void restore(std::size_t step, const std::set<Uuid>& ids);

    std::string path_;
    Comments comments_;
    Scene saved_;
    bool is_dirty_ = false;
    std::vector<Step> steps_{1};
    std::size_t current_ = 0;
    std::set<Uuid> selection_;
    UuidSource uuids_;
};

}  // namespace sample
