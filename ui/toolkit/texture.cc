#include "ui/toolkit/texture.h"

#include "ui/toolkit/opengl.h"

namespace wavebrook::ui {

Texture::~Texture() {
  shared_.reset();
  glDeleteBuffers(1, &buffer_);
  glDeleteTextures(1, &name_);
}

Status Texture::assign(Stream& stream, const AnyPlane& pixels, Memory memory) {
  if (pixels.size != size_) resize(pixels.size);
  if (!stream.is_remote(memory, Memory::kHost)) {
    unpack(pixels);
    return {};
  }
  if (!has_tried_sharing_) share_buffer(stream);
  if (shared_) {
    WB_TRY(shared_->write(stream, pixels));
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer_);
    unpack({pixels, nullptr, pixels.row_bytes()});
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    return stream.wait();
  }
  WB_TRY(downloaded_.reshape(stream, pixels, Memory::kHost));
  copy_plane(stream, pixels, downloaded_.view());
  WB_TRY(stream.wait());
  unpack(downloaded_.view());
  return {};
}

void Texture::resize(Size size) {
  size_ = size;
  shared_.reset();
  has_tried_sharing_ = false;
  if (name_ == 0) glGenTextures(1, &name_);
  glBindTexture(GL_TEXTURE_2D, name_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_A, GL_ONE);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               nullptr);
}

void Texture::share_buffer(Stream& stream) {
  has_tried_sharing_ = true;
  if (buffer_ == 0) glGenBuffers(1, &buffer_);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer_);
  glBufferData(GL_PIXEL_UNPACK_BUFFER, PlaneFormat{size_, 32}.bytes(), nullptr, GL_STREAM_COPY);
  glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
  shared_ = share_gl_buffer(stream, buffer_);
}

void Texture::unpack(const AnyPlane& pixels) const {
  glBindTexture(GL_TEXTURE_2D, name_);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<int>(pixels.as<uint32_t>().stride));
  glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size_.width, size_.height, GL_RGBA, GL_UNSIGNED_BYTE,
                  pixels.data);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

void* Texture::id(bool is_sharp) const {
  glBindTexture(GL_TEXTURE_2D, name_);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, is_sharp ? GL_NEAREST : GL_LINEAR);
  return reinterpret_cast<void*>(static_cast<uintptr_t>(name_));
}

}  // namespace wavebrook::ui
