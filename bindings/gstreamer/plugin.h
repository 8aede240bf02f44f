// The elements share these helpers.
#pragma once

#include <gst/video/video.h>
#include <wavebrook/wavebrook.h>

#include <memory>
#include <span>
#include <string>

namespace wavebrook::gstreamer {

GType encoder_type();
GType decoder_type();
GType parser_type();
GType payloader_type();
GType depayloader_type();

inline constexpr const char* kCodedCaps = "video/x-dirac";
inline constexpr const char* kRtpCaps =
    "application/x-rtp, media=video, clock-rate=90000, encoding-name=VC2";
// With a custom query of this name, the encoder learns how many `bytes` of slices fit a packet.
inline constexpr const char* kSliceCapQuery = "wavebrook-slice-cap";

// Maps a buffer for reading while it lives. A buffer that cannot be mapped has no bytes.
class ReadBuffer {
 public:
  explicit ReadBuffer(GstBuffer* buffer) : buffer_(buffer) {
    gst_buffer_map(buffer, &map_, GST_MAP_READ);
  }
  ReadBuffer(const ReadBuffer&) = delete;
  ReadBuffer& operator=(const ReadBuffer&) = delete;
  ~ReadBuffer() { gst_buffer_unmap(buffer_, &map_); }

  std::span<const uint8_t> bytes() const { return {map_.data, map_.size}; }

 private:
  GstBuffer* buffer_;
  GstMapInfo map_{};
};

// The pad template takes over the reference to the caps.
void add_pad_template(GstElementClass* element, GstPadDirection direction, GstCaps* caps);
// Posts the library's latest error.
GstFlowReturn fail(void* element);
void warn(void* element, const char* line);

struct DeviceProperties {
  static constexpr guint kBackendId = 1, kDeviceId = 2, kThreadsId = 3, kCount = 3;
  static void install(GObjectClass* object);
  void set(guint id, const GValue* value);
  void get(guint id, GValue* value) const;
  // Asking for the device also limits the threads of the whole process.
  WavebrookDevice device() const;

  int backend = WAVEBROOK_BACKEND_AUTO, gpu_index = 0, threads = 0;
};

// Makes the type of a property whose values are numbered from `first`. `names` has commas between.
GType register_choices(const std::string& type_name, int first, const std::string& names);
inline constexpr auto kPropertyFlags =
    static_cast<GParamFlags>(G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY);

// An element is its base class's structure, and then the C++ object that does its work.
template <class Base, class State>
struct Element {
  static State& of(void* element) { return *static_cast<Element*>(element)->state; }

  // Lets a method of the state serve as a virtual function of the base class.
  template <auto kMethod, class Returned, class... Args>
  static Returned call(Base* element, Args... args) {
    return (of(element).*kMethod)(args...);
  }

  template <class BaseClass>
  static GType register_type(GType parent, const char* name, void (*set_up)(BaseClass*)) {
    static const GObjectClass* base_class = nullptr;
    const auto set_up_class = [](void* own, void* data) {
      base_class = static_cast<GObjectClass*>(g_type_class_peek_parent(own));
      static_cast<GObjectClass*>(own)->finalize = [](GObject* object) {
        delete &of(object);
        base_class->finalize(object);
      };
      reinterpret_cast<void (*)(BaseClass*)>(data)(static_cast<BaseClass*>(own));
    };
    const auto construct = [](GTypeInstance* instance, void* /*own*/) {
      auto* element = reinterpret_cast<Element*>(instance);
      element->state = new State(&element->base);
    };
    const GTypeInfo info{.class_size = sizeof(BaseClass),
                         .class_init = set_up_class,
                         .class_data = reinterpret_cast<void*>(set_up),
                         .instance_size = sizeof(Element),
                         .instance_init = construct};
    return g_type_register_static(parent, name, &info, {});
  }

  Base base;
  State* state;
};

}  // namespace wavebrook::gstreamer
