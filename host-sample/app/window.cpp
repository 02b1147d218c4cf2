#include "app/window.hpp"

#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <SDL_image.h>

#include <bide/files.hpp>
#include <cmath>
#include <memory>

#include "app/gamepads.hpp"
#include "app/keyboard.hpp"

namespace sample {

namespace {

constexpr int canvas_pitch = Canvas::width * sizeof(Colour);

bide::Error no_window(const std::string& why) {
    return {"window",
            "cannot open a window: " + why + ". Without a display, try --headless --frames 60 --screenshot crypt.png"};
}

}  // namespace

Window::~Window() {
    speaker_.reset();
    if (renderer_ != nullptr) SDL_DestroyRenderer(renderer_);  // With its texture.
    if (window_ != nullptr) SDL_DestroyWindow(window_);
    SDL_Quit();
}

bide::Status Window::open(const std::string& title) {
    SDL_SetMainReady();
    if (SDL_Init(SDL_INIT_VIDEO) != 0) return no_window(SDL_GetError());
    // SDL's last resort is a window that nobody can see, or close.
    const std::string_view driver = SDL_GetCurrentVideoDriver();
    if ((driver == "offscreen" || driver == "dummy") && SDL_getenv("SDL_VIDEODRIVER") == nullptr)
        return no_window("there is no display");
    SDL_Rect desktop{};
    SDL_GetDisplayUsableBounds(0, &desktop);
    const int scale = std::max(1, std::min(desktop.w / Canvas::width, desktop.h / Canvas::height));
    window_ = SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, Canvas::width * scale,
                               Canvas::height * scale, SDL_WINDOW_RESIZABLE);
    if (window_ != nullptr) renderer_ = SDL_CreateRenderer(window_, -1, 0);
    if (renderer_ != nullptr) {
        texture_ = SDL_CreateTexture(renderer_, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING, Canvas::width,
                                     Canvas::height);
    }
    if (texture_ == nullptr) return no_window(SDL_GetError());
    SDL_StartTextInput();
    watch_gamepads();
    speaker_.emplace();
    return {};
}

Rectangle Window::picture() const {
    int width = 0;
    int height = 0;
    SDL_GetWindowSize(window_, &width, &height);
    double scale = std::min(width / double{Canvas::width}, height / double{Canvas::height});
    if (scale >= 1) scale = std::floor(scale);
    const int shown_width = std::max(1, static_cast<int>(Canvas::width * scale));
    const int shown_height = std::max(1, static_cast<int>(Canvas::height * scale));
    return {(width - shown_width) / 2, (height - shown_height) / 2, shown_width, shown_height};
}

Input Window::poll() {
    Input input;
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
        switch (event.type) {
            case SDL_QUIT: input.wants_to_quit = true; break;
            case SDL_KEYDOWN:
            case SDL_KEYUP:
                keys_.change(input, name_of_key(event.key.keysym), event.type == SDL_KEYDOWN,
                             {Control::keyboard, event.key.keysym.scancode});
                break;
            case SDL_MOUSEBUTTONDOWN:
            case SDL_MOUSEBUTTONUP:
                keys_.change(input, event.button.button == SDL_BUTTON_LEFT ? "mouse" : "mouse2",
                             event.type == SDL_MOUSEBUTTONDOWN, {Control::mouse, event.button.button});
                break;
            case SDL_MOUSEWHEEL: input.wheel += event.wheel.y; break;
            case SDL_TEXTINPUT: input.typed += event.text.text; break;
            default: take_gamepad_event(event, keys_, input); break;
        }
    }
    keys_.note_held(input);
    int x = 0;
    int y = 0;
    SDL_GetMouseState(&x, &y);
    const Rectangle area = picture();
    input.mouse_x = (x - area.x) * Canvas::width / area.width;
    input.mouse_y = (y - area.y) * Canvas::height / area.height;
    return input;
}

void Window::show(const Canvas& canvas) {
    const Rectangle area = picture();
    const SDL_Rect target{area.x, area.y, area.width, area.height};
    SDL_SetTextureScaleMode(texture_, area.width < Canvas::width ? SDL_ScaleModeLinear : SDL_ScaleModeNearest);
    SDL_UpdateTexture(texture_, nullptr, canvas.pixels.data(), canvas_pitch);
    SDL_RenderClear(renderer_);
    SDL_RenderCopy(renderer_, texture_, nullptr, &target);
    SDL_RenderPresent(renderer_);
}

bool Window::keep_alive(const Canvas& canvas) {
    SDL_PumpEvents();
    show(canvas);
    return SDL_HasEvent(SDL_QUIT) == SDL_FALSE;
}

void Window::play(std::string_view sound, double volume) {
    if (speaker_) speaker_->play(sound, volume);
}

// It is encoded in memory, as SDL_image does not notice a full disk.
bide::Status write_png(const Canvas& canvas, const std::string& path) {
    std::vector<Colour> pixels = canvas.pixels;
    std::vector<std::uint8_t> bytes(2 * pixels.size() * sizeof(Colour));
    const std::unique_ptr<SDL_Surface, decltype(&SDL_FreeSurface)> surface(
        SDL_CreateRGBSurfaceWithFormatFrom(pixels.data(), Canvas::width, Canvas::height, 32, canvas_pitch,
                                           SDL_PIXELFORMAT_RGB888),
        SDL_FreeSurface);
    const std::unique_ptr<SDL_RWops, decltype(&SDL_RWclose)> stream(
        SDL_RWFromMem(bytes.data(), static_cast<int>(bytes.size())), SDL_RWclose);
    if (!surface || !stream || IMG_SavePNG_RW(surface.get(), stream.get(), 0) != 0)
        return bide::Error{"file", "cannot make " + path + ": " + SDL_GetError()};
    bytes.resize(static_cast<std::size_t>(SDL_RWtell(stream.get())));
    return bide::write_file(path, bytes);
}

std::string default_save_file() {
    const std::unique_ptr<char, decltype(&SDL_free)> folder(SDL_GetPrefPath("bide", "crypt"), SDL_free);
    return folder ? std::string(folder.get()) + "quick.save" : "";
}

}  // namespace sample
