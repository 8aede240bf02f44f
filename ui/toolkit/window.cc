#include "ui/toolkit/window.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <atomic>
#include <cstring>
#include <fstream>

#include "kernels/runtime/stopwatch.h"
#include "ui/engine/painting.h"
#include "ui/toolkit/opengl.h"
#include "ui/toolkit/widgets.h"

namespace wavebrook::ui {
namespace {

constexpr Size kUsualSize{1280, 720};
constexpr Size kMinSize{1200, 560};

// Wayland's answer to each swap ends GLFW's wait too, so only this tells that there is work to do.
std::atomic<bool> has_news = false;

Status glfw_failure(std::string_view action) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  return failure("{}: {}", action, cause != nullptr ? cause : "no reason given");
}

Events& events_of(GLFWwindow* window) {
  return *static_cast<Events*>(glfwGetWindowUserPointer(window));
}

void on_key(GLFWwindow* window, int key, int scancode, int action, int modifiers) {
  constexpr std::pair<int, int> kNamed[] = {
      {GLFW_KEY_LEFT, kLeftKey},     {GLFW_KEY_RIGHT, kRightKey}, {GLFW_KEY_HOME, kHomeKey},
      {GLFW_KEY_END, kEndKey},       {GLFW_KEY_ENTER, kEnterKey}, {GLFW_KEY_KP_ENTER, kEnterKey},
      {GLFW_KEY_ESCAPE, kEscapeKey}, {GLFW_KEY_F1, '?'},          {GLFW_KEY_F11, kFullscreenKey}};
  has_news = true;
  if (action == GLFW_RELEASE) return;
  const bool with_control = (modifiers & GLFW_MOD_CONTROL) != 0;
  const bool with_shift = (modifiers & GLFW_MOD_SHIFT) != 0;
  for (const auto& [theirs, ours] : kNamed) {
    if (key == theirs) events_of(window).keys.push_back({ours, with_control, with_shift});
  }
  const char* name = with_control ? glfwGetKeyName(key, scancode) : nullptr;
  if (name != nullptr) events_of(window).keys.push_back({name[0], true});
}

// Dear ImGui passes its events on to callbacks that were there before it.
void collect_events(GLFWwindow* handle, Events& events) {
  glfwSetWindowUserPointer(handle, &events);
  glfwSetKeyCallback(handle, on_key);
  glfwSetCharCallback(handle, [](GLFWwindow* window, unsigned character) {
    has_news = true;
    events_of(window).keys.push_back({static_cast<int>(character)});
  });
  glfwSetDropCallback(handle, [](GLFWwindow* window, int count, const char** paths) {
    has_news = true;
    if (count > 0) events_of(window).dropped_file = paths[0];
  });
  glfwSetFramebufferSizeCallback(handle, [](GLFWwindow* window, int /*width*/, int /*height*/) {
    has_news = true;
    events_of(window).is_resized = true;
  });
  const auto note_news = [](GLFWwindow* /*window*/, auto... /*details*/) { has_news = true; };
  glfwSetCursorPosCallback(handle, note_news);
  glfwSetCursorEnterCallback(handle, note_news);
  glfwSetMouseButtonCallback(handle, note_news);
  glfwSetScrollCallback(handle, note_news);
  glfwSetWindowRefreshCallback(handle, note_news);
  glfwSetWindowFocusCallback(handle, note_news);
  glfwSetWindowCloseCallback(handle, note_news);
}

// Newer versions of Dear ImGui take quick typing a little in each frame.
bool is_behind_with_input() {
#if IMGUI_VERSION_NUM >= 18700
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
  return false;
#endif
}

std::span<GLFWmonitor*> screens() {
  int count = 0;
  GLFWmonitor** first = glfwGetMonitors(&count);
  return {first, static_cast<size_t>(count)};
}

float scale_of(GLFWmonitor* screen) {
  float scale = 1;
  if (screen != nullptr) glfwGetMonitorContentScale(screen, &scale, nullptr);
  return scale;
}

bool is_on_wayland() {
#if GLFW_VERSION_MAJOR > 3 || GLFW_VERSION_MINOR >= 4
  return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#else
  return std::strstr(glfwGetVersionString(), "Wayland") != nullptr;
#endif
}

// Gives the framebuffer's pixels for each of the window's. Only Wayland makes the two differ.
float density_of(GLFWmonitor* screen) { return is_on_wayland() ? scale_of(screen) : 1; }

// Counts the window's pixels. Without a screen to go by, there is room for the usual size.
Size room_on(GLFWmonitor* screen) {
  Size room;
  if (screen != nullptr)
    glfwGetMonitorWorkarea(screen, nullptr, nullptr, &room.width, &room.height);
  const auto logical = [&](int length) { return static_cast<int>(length / density_of(screen)); };
  return room.area() > 0 ? Size{logical(room.width), logical(room.height)} : kUsualSize;
}

// On a large screen the window opens larger than usual, and on a small one smaller.
Size opening_size(Size usual, Size room) {
  const int height = std::max(usual.height, room.height * 17 / 20);
  const int width = std::max(usual.width, std::min(room.width * 17 / 20, 2 * height));
  // Wayland may double the scale after the first picture is drawn, and then refuses an odd side.
  return {std::min(width, room.width) / 2 * 2, std::min(height, room.height) / 2 * 2};
}

// Gives the screen that holds the middle of the window.
GLFWmonitor* screen_of(Area window) {
  const int x = (window.left + window.right) / 2, y = (window.top + window.bottom) / 2;
  for (GLFWmonitor* screen : screens()) {
    int left = 0, top = 0, width = 0, height = 0;
    glfwGetMonitorWorkarea(screen, &left, &top, &width, &height);
    if (x >= left && x < left + width && y >= top && y < top + height) return screen;
  }
  return glfwGetPrimaryMonitor();
}

void render(Size size) {
  ImGui::Render();
  glViewport(0, 0, size.width, size.height);
  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(kBackdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

Result<Plane> read_pixels(Size size) {
  Plane pixels = WB_TRY(Plane::create(reference_stream(), {size, 32}, Memory::kHost));
  glPixelStorei(GL_PACK_ROW_LENGTH, static_cast<int>(pixels.view().as<uint32_t>().stride));
  glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.view().data);
  return pixels;
}

Size framebuffer_size(GLFWwindow* window) {
  Size size;
  glfwGetFramebufferSize(window, &size.width, &size.height);
  return size;
}

}  // namespace

Result<std::unique_ptr<Window>> Window::open(std::optional<double> scale) {
  if (glfwInit() == GLFW_FALSE) return glfw_failure("cannot open a window");
  auto window = std::make_unique<Window>();
  GLFWmonitor* screen = glfwGetPrimaryMonitor();
  auto factor = static_cast<float>(scale.value_or(scale_of(screen) / density_of(screen)));
  // The controls shrink where they would not fit the screen.
  const Size room = room_on(screen);
  factor = std::min({factor, static_cast<float>(room.width) / kMinSize.width,
                     static_cast<float>(room.height) / kMinSize.height});
  const auto scaled = [&](int length) { return static_cast<int>(length * factor); };
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "wavebrook-viewer");
  const Size size = opening_size({scaled(kUsualSize.width), scaled(kUsualSize.height)}, room);
  window->handle_ = glfwCreateWindow(size.width, size.height, "Wavebrook", nullptr, nullptr);
  if (window->handle_ == nullptr) return glfw_failure("cannot open a window with OpenGL 3.3");
  glfwSetWindowSizeLimits(window->handle_, scaled(kMinSize.width), scaled(kMinSize.height),
                          GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window->handle_);
  // Wayland never tears, and with an interval GLFW drops a drawing whenever the compositor is late.
  glfwSwapInterval(is_on_wayland() ? 0 : 1);
  collect_events(window->handle_, window->events_);

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window->handle_, true);
  window->has_imgui_ = ImGui_ImplOpenGL3_Init("#version 150");
  if (!window->has_imgui_) return failure("cannot start OpenGL");
  // The window may be moved to any screen, so its text must suit the densest.
  float density = 1;
  for (GLFWmonitor* one : screens()) density = std::max(density, density_of(one));
  WB_TRY(apply_theme(factor, density));
  return window;
}

Window::~Window() {
  if (has_imgui_) {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
  }
  glfwTerminate();
}

void Window::wake() {
  has_news = true;
  glfwPostEmptyEvent();
}

const Events& Window::wait(std::optional<double> seconds) const {
  const Stopwatch waiting;
  glfwPollEvents();
  while (!has_news.exchange(false) && !is_behind_with_input()) {
    if (!seconds) {
      glfwWaitEvents();
    } else if (const double left = *seconds - waiting.seconds(); left > 0) {
      glfwWaitEventsTimeout(left);
    } else {
      break;
    }
  }
  return events_;
}

Events Window::begin_drawing() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  if (is_behind_with_input()) return {};
  return std::exchange(events_, {});
}

void Window::finish_drawing() const {
  render(framebuffer_size(handle_));
  const std::string names = take_control_names();
  if (const char* path = std::getenv("WAVEBROOK_VIEWER_CONTROLS")) std::ofstream(path) << names;
}

Status Window::save_screenshot(const media::Destination& destination) const {
  const Plane pixels = WB_TRY(read_pixels(framebuffer_size(handle_)));
  return preview::save_png(pixels.view(), {.flips_down = true}, destination)
      .about(destination.path);
}

Result<Plane> Window::draw_aside(Size size, const std::function<void()>& draw) {
  unsigned target = 0, storage = 0;
  glGenFramebuffers(1, &target);
  glGenRenderbuffers(1, &storage);
  glBindFramebuffer(GL_FRAMEBUFFER, target);
  glBindRenderbuffer(GL_RENDERBUFFER, storage);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size.width, size.height);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, storage);
  Result<Plane> pixels = failure("OpenGL cannot draw a picture of {}x{}", size.width, size.height);
  if (glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE) {
    ImGui::GetIO().DisplaySize = ImVec2(size.width, size.height);
    ImGui::GetIO().DisplayFramebufferScale = {1, 1};
    ImGui::NewFrame();
    draw();
    render(size);
    pixels = read_pixels(size);
  }
  glDeleteFramebuffers(1, &target);
  glDeleteRenderbuffers(1, &storage);
  return pixels;
}

void Window::hide() const { glfwHideWindow(handle_); }

void Window::set_fullscreen(bool is_fullscreen) {
  if (is_fullscreen == (glfwGetWindowMonitor(handle_) != nullptr)) return;
  auto& [left, top, right, bottom] = before_fullscreen_;
  if (!is_fullscreen)
    return glfwSetWindowMonitor(handle_, nullptr, left, top, right - left, bottom - top, 0);
  Size size;
  glfwGetWindowPos(handle_, &left, &top);
  glfwGetWindowSize(handle_, &size.width, &size.height);
  before_fullscreen_ = {left, top, left + size.width, top + size.height};
  GLFWmonitor* screen = screen_of(before_fullscreen_);
  if (screen == nullptr) return;
  if (const GLFWvidmode* mode = glfwGetVideoMode(screen))
    glfwSetWindowMonitor(handle_, screen, 0, 0, mode->width, mode->height, GLFW_DONT_CARE);
}

void Window::show() const { glfwSwapBuffers(handle_); }

void Window::set_title(const std::string& title) {
  if (title != title_) glfwSetWindowTitle(handle_, title.c_str());
  title_ = title;
}

bool Window::is_closing() const { return glfwWindowShouldClose(handle_) != 0; }

}  // namespace wavebrook::ui
