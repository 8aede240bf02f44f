#include "ui/toolkit/window.h"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include "codec/jobs/preview/painting.h"
#include "ui/toolkit/theme.h"

namespace wavebrook::ui {
namespace {

constexpr Size kUsualSize{1280, 720};
constexpr Size kLeastSize{1200, 560};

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
      {GLFW_KEY_ESCAPE, kEscapeKey}, {GLFW_KEY_F1, '?'}};
  if (action == GLFW_RELEASE) return;
  const bool with_control = (modifiers & GLFW_MOD_CONTROL) != 0;
  for (const auto& [theirs, ours] : kNamed) {
    if (key == theirs)
      events_of(window).keys.push_back({ours, with_control, (modifiers & GLFW_MOD_SHIFT) != 0});
  }
  const char* name = with_control ? glfwGetKeyName(key, scancode) : nullptr;
  if (name != nullptr) events_of(window).keys.push_back({name[0], true});
}

// Newer versions of Dear ImGui take quick typing a little in each frame.
bool is_behind_with_input() {
#if IMGUI_VERSION_NUM >= 18700
  return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
  return false;
#endif
}

}  // namespace

Result<std::unique_ptr<Window>> Window::open(std::optional<double> scale) {
  if (glfwInit() == GLFW_FALSE) return glfw_failure("cannot open a window");
  auto window = std::make_unique<Window>();
  auto factor = static_cast<float>(scale.value_or(1));
  if (GLFWmonitor* screen = glfwGetPrimaryMonitor(); screen != nullptr && !scale)
    glfwGetMonitorContentScale(screen, &factor, nullptr);
#if GLFW_VERSION_MAJOR > 3 || GLFW_VERSION_MINOR >= 4
  // There GLFW scales the framebuffer itself.
  if (glfwGetPlatform() == GLFW_PLATFORM_WAYLAND && !scale) factor = 1;
#endif
  const auto scaled = [&](int length) {
    return static_cast<int>(static_cast<float>(length) * factor);
  };
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "wavebrook-viewer");
  window->handle_ = glfwCreateWindow(scaled(kUsualSize.width), scaled(kUsualSize.height),
                                     "Wavebrook", nullptr, nullptr);
  if (window->handle_ == nullptr) return glfw_failure("cannot open a window with OpenGL 3.3");
  glfwSetWindowSizeLimits(window->handle_, scaled(kLeastSize.width), scaled(kLeastSize.height),
                          GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(window->handle_);
  glfwSwapInterval(1);
  window->listen();

  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window->handle_, true);
  window->has_imgui_ = ImGui_ImplOpenGL3_Init("#version 150");
  if (!window->has_imgui_) return failure("cannot start OpenGL");
  WB_TRY(apply_theme(factor));
  return window;
}

// Dear ImGui passes its events on to callbacks that were there before it.
void Window::listen() {
  glfwSetWindowUserPointer(handle_, &events_);
  glfwSetKeyCallback(handle_, on_key);
  glfwSetCharCallback(handle_, [](GLFWwindow* window, unsigned character) {
    events_of(window).keys.push_back({static_cast<int>(character)});
  });
  glfwSetDropCallback(handle_, [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) events_of(window).dropped_file = paths[0];
  });
}

Window::~Window() {
  if (has_imgui_) {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
  }
  glfwTerminate();
}

void Window::wake() { glfwPostEmptyEvent(); }

const Events& Window::wait(std::optional<double> seconds) const {
  if (is_behind_with_input()) seconds = 0;
  if (!seconds) {
    glfwWaitEvents();
  } else if (*seconds > 0) {
    glfwWaitEventsTimeout(*seconds);
  } else {
    glfwPollEvents();
  }
  return events_;
}

Events Window::begin_drawing() {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
  return is_behind_with_input() ? Events() : std::exchange(events_, {});
}

void Window::finish_drawing() {
  ImGui::Render();
  Size size;
  glfwGetFramebufferSize(handle_, &size.width, &size.height);
  glViewport(0, 0, size.width, size.height);
  const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(kBackdrop);
  glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

Status Window::save_screenshot(const media::Destination& destination) const {
  Size size;
  glfwGetFramebufferSize(handle_, &size.width, &size.height);
  const Plane pixels = WB_TRY(Plane::create(reference_stream(), {size, 32}, Memory::kHost));
  glPixelStorei(GL_PACK_ROW_LENGTH, static_cast<int>(pixels.view().as<uint32_t>().stride));
  glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.view().data);
  return preview::save_png(pixels.view(), {.flips_down = true}, destination)
      .about(destination.path);
}

void Window::show() const { glfwSwapBuffers(handle_); }

void Window::set_title(const std::string& title) {
  if (std::exchange(title_, title) != title) glfwSetWindowTitle(handle_, title.c_str());
}

bool Window::is_closing() const { return glfwWindowShouldClose(handle_) != 0; }

Texture::~Texture() { glDeleteTextures(1, &name_); }

void Texture::assign(const AnyPlane& pixels) {
  if (name_ == 0) glGenTextures(1, &name_);
  glBindTexture(GL_TEXTURE_2D, name_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, GL_ONE);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<int>(pixels.as<uint32_t>().stride));
  const auto [width, height] = pixels.size;
  if (std::exchange(size_, pixels.size) != pixels.size)
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels.data);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void* Texture::id(bool is_sharp) const {
  glBindTexture(GL_TEXTURE_2D, name_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, is_sharp ? GL_NEAREST : GL_LINEAR);
  return reinterpret_cast<void*>(static_cast<uintptr_t>(name_));
}

}  // namespace wavebrook::ui
