// Movement, collision and health. They run on the pool's threads, and never touch the VM.
#pragma once

#include <cstdint>
#include <vector>

#include "engine/thread_pool.hpp"
#include "scene/scene.hpp"

namespace sample {

class Systems {
public:
    /// What one entity does in this frame. Only its own round writes it, so the events, read in the order of the
    /// entities, do not depend on the number of threads.
    struct Step {
        Entity* entity = nullptr;
        double x = 0;
        double y = 0;
        bool is_paused = false;
        bool has_arrived = false;
        bool has_bumped = false;
        std::vector<Entity*> touched{};  ///< Those that it was not touching before.
    };

    /// Pre-update reads the scene and plans each step. Update takes each, and reads only the others' plans.
    /// `is_paused` is asked, on the caller's thread, of each entity that is walking to a target.
    void run(Scene& scene, ThreadPool& pool, const std::function<bool(const Entity&)>& is_paused);

    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

private:
    void index_colliders(const Scene& scene);
    [[nodiscard]] int cell_at(double position, int cells) const;
    template <class Visit>
    void for_each_near(const Step& step, Visit visit) const;
    void pre_update(const Scene& scene, Step& step) const;
    void slide(const Scene& scene, Step& step, double across, double down) const;
    [[nodiscard]] bool is_stopped_by_solid(const Step& step, double x, double y) const;
    void update(Step& step) const;
    void sense(Step& step) const;

    std::vector<Step> steps_;
    // A grid of the colliders' positions, with those of each cell chained.
    std::vector<std::uint32_t> first_in_cell_;
    std::vector<std::uint32_t> next_in_cell_;
    double cell_size_ = 1;
    int columns_ = 0;
    int rows_ = 0;
};

}  // namespace sample
