// Declares FFmpeg's objects, for code that only passes them on.
#pragma once

#include <memory>

struct AVAudioFifo;
struct AVCodecContext;
struct AVCodecParameters;
struct AVDictionary;
struct AVFormatContext;
struct AVFrame;
struct AVIOContext;
struct AVPacket;
struct AVStream;
struct SwrContext;
struct SwsContext;

namespace wavebrook::media {

struct Release {
  void operator()(AVAudioFifo* samples) const;
  void operator()(AVCodecContext* context) const;
  void operator()(AVCodecParameters* parameters) const;
  void operator()(AVFrame* frame) const;
  void operator()(AVIOContext* io) const;
  void operator()(AVPacket* packet) const;
  void operator()(SwrContext* context) const;
  void operator()(SwsContext* context) const;
};

template <class T>
using Owned = std::unique_ptr<T, Release>;
using AvFrame = Owned<AVFrame>;
using AvPacket = Owned<AVPacket>;

}  // namespace wavebrook::media
