// `send` and `receive` over loopback: with each other, with FFmpeg, and with GStreamer's FEC.
#include <set>

#include "tests/support/link_steps.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

class Link : public LinkSteps {
 protected:
  void SetUp() override {
    make_clip("in.y4m", "-pix_fmt yuv422p10", "256x128", 25);
    output_of("wavebrook encode in.y4m -q --wavelet dd137 -o sent.vc2");
  }
  void make_clip_with_sound() const {
    make(
        "ff -i in.y4m -f lavfi -i aevalsrc='random(0)-0.5|sin(900*t):s=48000' -t 1 -c:v ffv1 -c:a "
        "pcm_s24le in.mkv");
  }
  std::string sound_of(const std::string& name) const {
    return output_of(fmt::format(
        "ffmpeg -v error -i {} -vn -af atrim=end_sample=43200 -f s24le - | md5sum", name));
  }
};

TEST_F(Link, ARecordingIsWhatEncodeWrites) {
  for (const std::string name : {"out.vc2", "out.mkv", "out.mov", "out.ts"}) {
    steps("receive $A 25 " + name +
          " --strict; wavebrook send in.y4m -e --to 127.0.0.1:$A --json >send.json; finish");
    EXPECT_EQ(run("wavebrook verify --strict " + name).status, 0) << name;
    EXPECT_TRUE(same_bytes(ffmpeg_decode(name), ffmpeg_decode("sent.vc2"))) << name;
    EXPECT_EQ(json_in(name + ".json")["frames"], 25);
  }
  EXPECT_TRUE(same_bytes(read("out.vc2"), read("sent.vc2")));
  EXPECT_GE(json_in("send.json")["seconds"], 0.96) << "a file is sent no faster than it plays";
  EXPECT_NEAR(seconds_of("out.mkv"), 1, 0.001);
}

TEST_F(Link, DecodesFieldsVersion3AndLosslessNoise) {
  make(
      "ff -f lavfi -i "
      "'nullsrc=s=128x64,format=yuv444p12,geq=4095*random(1):4095*random(2):4095*random(3)' "
      "-frames:v 25 -strict -1 noise.y4m");
  for (const auto& [coding, sending] :
       {std::pair{"in.y4m --field-coding --field-order tff", "--version-3"},
        {"noise.y4m --lossless", "--mtu 576"}}) {
    steps(fmt::format("receive $A 25 out.yuv; wavebrook send {0} {1} --to 127.0.0.1:$A; finish",
                      coding, sending));
    encode(fmt::format("{} --wavelet dd137 -o same.vc2", coding));
    EXPECT_EQ(md5_of("out.yuv"), pictures_of("same.vc2")) << coding;
  }
  EXPECT_THAT(
      steps("wavebrook send noise.y4m --frames 2 --qindex 1 --mtu 576 --to 127.0.0.1:$A 2>&1"),
      HasSubstr("coarser than --qindex"));
}

// Without a link, the encoder takes Haar for the bars, and for lossless coding the best of several.
TEST_F(Link, EveryPictureHasTheSameTransform) {
  make(
      "ff -f lavfi -i smptebars=s=256x128:d=0.08 -f lavfi -i mandelbrot=s=256x128 -lavfi concat "
      "-frames:v 4 -pix_fmt yuv420p cut.y4m");
  const auto transforms_in = [&](const std::string& name) {
    std::set<std::string> transforms;
    const auto report = nlohmann::json::parse(output_of("wavebrook probe --json " + name));
    for (const auto& picture : report["pictures"])
      transforms.insert(picture["wavelet"].dump() + picture["depth"].dump());
    return transforms.size();
  };
  for (const char* coding : {"", "--lossless"}) {
    encode(fmt::format("cut.y4m {} -o free.vc2", coding));
    steps(fmt::format("receive $A 4 out.vc2; wavebrook send cut.y4m {} --to 127.0.0.1:$A; finish",
                      coding));
    EXPECT_GT(transforms_in("free.vc2"), 1) << coding;
    EXPECT_EQ(transforms_in("out.vc2"), 1) << coding;
  }
}

TEST_F(Link, FfmpegPlaysOurVideoAndSound) {
  make_clip_with_sound();
  steps(R"(send() { wavebrook send in.mkv --to 127.0.0.1:$A --sdp link.sdp --fec 4x5 "$@"; }
      send --frames 1
      ffmpeg_receive link.sdp $((A + 7)) -f rawvideo out.yuv -c:a pcm_s24le out.wav; send; finish)");
  EXPECT_EQ(md5_of("out.yuv"), pictures_of("sent.vc2"));
  EXPECT_EQ(sound_of("out.wav"), sound_of("in.mkv"));
}

TEST_F(Link, WeReceiveFfmpeg) {
  const std::string coding = "ffmpeg -v error -re -i in.y4m -c:v vc2 -b:v 6M -strict experimental ";
  steps(coding + "theirs.mkv; receive $A 25 out.mkv --strict; " + coding +
        "-f rtp rtp://127.0.0.1:$A; finish");
  EXPECT_TRUE(same_bytes(ffmpeg_decode("out.mkv"), ffmpeg_decode("theirs.mkv")));
  EXPECT_EQ(run("wavebrook verify --strict out.mkv").status, 0);
}

TEST_F(Link, SoundIsRecordedInStep) {
  make_clip_with_sound();
  make(
      "ff -i in.mkv -itsoffset 0.2 -i in.mkv -map 0:v -map 1:a -c copy late.mkv -map 0:v -map 0:a "
      "-af adelay=200:all=1 -c:a pcm_s24le -c:v copy padded.mkv");
  steps(R"(wavebrook send in.mkv --frames 1 --to 127.0.0.1:$A --sdp link.sdp
      wavebrook receive --sdp link.sdp -o out.mov --timeout 60 2>log & receiver=$!; await 'grep -q Listening log'
      wavebrook send late.mkv --to 127.0.0.1:$A; kill -INT $receiver; finish
      receive $A 10 ten.mov --sound; wavebrook send in.mkv --to 127.0.0.1:$A; finish
      receive $A 10 ten.mkv --codec ffv1; wavebrook send in.mkv --frames 15 --to 127.0.0.1:$A; finish
      receive $A 2 mute.mkv --no-sound; wavebrook send in.mkv --frames 2 --to 127.0.0.1:$A; finish)");
  EXPECT_EQ(sound_of("out.mov"), sound_of("padded.mkv"));
  EXPECT_EQ(frames_in("out.mov"), 25);
  EXPECT_NEAR(std::stod(ffprobe("ten.mov", "stream=duration", "-select_streams a")), 0.4, 0.001);
  EXPECT_GE(std::stoi(output_of("ffmpeg -v error -i ten.mkv -vn -f u8 -ac 1 - | wc -c")), 19'200);
  EXPECT_EQ(ffprobe("mute.mkv", "format=nb_streams"), "1\n");
}

TEST_F(Link, OutlivesARestartWithAnotherFormat) {
  make_clip("other.y4m", "-pix_fmt yuv420p", "128x96", 10);
  encode("other.y4m --wavelet dd137 -o other.vc2");
  for (const std::string name : {"out.yuv", "out.vc2", "out.mkv"}) {
    steps("receive $A 35 " + name +
          "; for clip in in other; do wavebrook send $clip.y4m --to 127.0.0.1:$A; done; finish");
    EXPECT_EQ(name == "out.yuv" ? md5_of(name) : pictures_of(name),
              output_of("cat sent.vc2 other.vc2 | wavebrook decode - --raw -o - | md5sum"));
    EXPECT_EQ(json_in(name + ".json")["senders"], 2);
  }
}

TEST_F(Link, LossIsCountedAndFailsOnlyUnderStrict) {
  const std::string status = steps(R"(receive $C 25 strict.mkv --strict; strict=$receiver
      receive $B 25 out.mkv; relay $A $B $C --loss 0.03 --between 30 400
      wavebrook send in.y4m --to 127.0.0.1:$A; finish; wait $strict || echo $?; wait)");
  EXPECT_EQ(status, "1\n");
  const nlohmann::json report = json_in("out.mkv.json");
  EXPECT_EQ(report["packets_lost"], std::stoi(words_of("cat relay.txt")[1]));
  EXPECT_GT(report["slices_concealed"], 0);
  EXPECT_EQ(frames_in("out.mkv"), 25);
  EXPECT_EQ(run("wavebrook probe --check out.mkv && wavebrook probe --check strict.mkv").status, 0);
  const Outcome verified = run("wavebrook verify out.mkv");
  EXPECT_EQ(verified.status, 1);
  EXPECT_THAT(verified.out, HasSubstr(fmt::format("0 frames missing, {} concealed",
                                                  report["frames_concealed"].get<int>())));
  EXPECT_THAT(verified.out, HasSubstr(" concealed from frame "));
}

TEST_F(Link, TwoPathsAreMerged) {
  steps(
      R"(receive $B 25 out.yuv --listen 127.0.0.1:$C --strict; relay $A $B --cut 0.2 0.7 --silence 0.5
      wavebrook send in.y4m --to 127.0.0.1:$A --to 127.0.0.1:$C; finish)");
  EXPECT_EQ(md5_of("out.yuv"), pictures_of("sent.vc2"));
  EXPECT_GT(json_in("out.yuv.json")["packets_repeated"], 0);
}

// The relay works out what the matrix allows.
TEST_F(Link, GstreamerAndWeMendEachOthersFec) {
  const std::string source =
      R"(source() { echo udpsrc address=127.0.0.1 port=$1 buffer-size=4000000 caps=application/x-rtp,media=video,clock-rate=90000,payload=96; }
      sink() { echo udpsink host=127.0.0.1 port=$1 bind-address=127.0.0.1 sync=false async=false; }
      loss='--loss 0.2 --between 30 290 --fec 5 4'
      )";
  for (const char* way : {
           R"(receive $C 25 out.vc2 --latency 1000
              gst rtpst2022-1-fecdec name=fec size-time=9000000000 ! $(sink $C) $(source $B) ! fec.sink $(source $((B + 2))) ! fec.fec_0 $(source $((B + 4))) ! fec.fec_1
              relay $A $B $loss; relay=$!; wavebrook send in.y4m --fec 5x4 --to 127.0.0.1:$A)",
           R"(receive $C 25 out.vc2 --latency 1000; relay $B $C $loss; relay=$!
              gst $(source $A) ! rtpst2022-1-fecenc name=fec columns=5 rows=4 ! $(sink $B) fec.fec_0 ! $(sink $((B + 2))) fec.fec_1 ! $(sink $((B + 4)))
              wavebrook send in.y4m --ssrc 0 --to 127.0.0.1:$A)"}) {
    steps(source + way + "; finish; wait $relay; kill $gst; wait");
    const std::vector<std::string> counts = words_of("cat relay.txt");
    EXPECT_GT(std::stoi(counts[1]), std::stoi(counts[2]) + 30);
    EXPECT_EQ(json_in("out.vc2.json")["packets_lost"], std::stoi(counts[2])) << way;
    EXPECT_EQ(json_in("out.vc2.json")["packets_invalid"], 0);
  }
}

// The namespace has one pair of interfaces, which lead only to each other.
TEST_F(Link, MulticastAndIpv6) {
  if (run("unshare -rn ip link add a type veth peer name b").status != 0)
    GTEST_SKIP() << "no network namespace can be made";
  const std::string inside = fmt::format(R"(. '{}/tests/app/link-steps'
      ip link set lo up; ip link add a type veth peer name b; ip link set a up; ip link set b up
      ip address add 10.9.0.1/24 dev a; ip address add fd00::1/64 dev a nodad
      for address in '[::1]' 239.1.2.3%a '[ff15::7%a]'; do
        wavebrook receive --listen $address:5004 --fec --frames 25 --timeout 20 --raw -o - 2>log | md5sum &
        await 'grep -q Listening log'; wavebrook send in.y4m --fec 5x5 --to $address:5004; wait; rm log
      done)",
                                         source_folder().string());
  write("inside", Bytes(inside.begin(), inside.end()));
  const std::string md5 = pictures_of("sent.vc2");
  EXPECT_EQ(output_of("unshare -rn bash inside"), md5 + md5 + md5);
}

// The namespace has only its own loopback interface.
TEST_F(Link, JoinsAGroupForOneSenderOnly) {
  if (run("unshare -rn ip link set lo up").status != 0)
    GTEST_SKIP() << "no network namespace can be made";
  const std::string inside = fmt::format(R"(. '{}/tests/app/link-steps'
      ip link set lo up multicast on; ip address add 10.9.0.1/24 dev lo
      send() {{ wavebrook send in.y4m --to 239.1.2.3%lo:5004 "$@"; }}
      listen() {{
        wavebrook receive -o "$@" --interface lo --frames 25 --timeout 20 2>$1.log & receiver=$!
        await "grep -qs Listening $1.log"
      }}
      send --frames 1 --sdp link.sdp; echo 'a=source-filter: incl IN IP4 239.1.2.3 10.9.0.2' >>link.sdp
      listen other.yuv --sdp link.sdp; other=$receiver
      listen out.yuv --sdp link.sdp --from 10.9.0.1
      grep -o '0x0a09000.' /proc/net/mcfilter | sort; send; finish; kill $other; wait)",
                                         source_folder().string());
  write("inside", Bytes(inside.begin(), inside.end()));
  EXPECT_EQ(output_of("unshare -rn bash inside"), "0x0a090001\n0x0a090002\n");
  EXPECT_EQ(md5_of("out.yuv"), pictures_of("sent.vc2"));
  EXPECT_EQ(run("test -e other.yuv").status, 1);
}

TEST_F(Link, RefusalsTakeOneLine) {
  const auto expect = [&](int status, const std::string& command, const std::string& words) {
    EXPECT_THAT(steps(fmt::format("{} -q 2>&1 || echo $?", command)),
                MatchesRegex(fmt::format("wavebrook: error: [^\n]*{}[^\n]*\n{}\n", words, status)));
  };
  expect(2, "wavebrook send in.y4m", "--to");
  expect(2, "wavebrook receive -o out.mkv", "--listen");
  expect(2, "wavebrook send in.y4m --to 127.0.0.1:$A --profile ld", "not expected");
  expect(2, "wavebrook send in.y4m --to 127.0.0.1:$A --no-checksums", "not expected");
  expect(2, "wavebrook receive --listen 127.0.0.1:$A -o out.mkv --live", "not expected");
  expect(2, "wavebrook send in.y4m --to 127.0.0.1:$A --fec 20x20", "at most 100");
  expect(2, "wavebrook send in.y4m --to 127.0.0.1", "ADDRESS:PORT");
  expect(2, "wavebrook send in.y4m --to 127.0.0.1:$A --sdp in.y4m --overwrite",
         "replace the input");
  expect(2, "wavebrook receive --listen 127.0.0.1:$A -o out.avi", "must end in");
  expect(1, "wavebrook receive --listen 127.0.0.1:$A -o sent.vc2", "already exists");
  expect(1, "wavebrook receive --sdp sent.vc2 -o out.mkv", "SDP file");
  expect(1,
         "wavebrook receive --listen 127.0.0.1:$A -o out.mkv --timeout 0.1 --receive-buffer 100000",
         "no packet");
  expect(1, "receive $A 1 first.mkv; wavebrook receive --listen 127.0.0.1:$A -o out.mkv",
         "already in use");
  EXPECT_EQ(run("ls out.mkv").status, 2);
}

TEST_F(Link, ABufferThatTheSystemCutsGetsANote) {
  const bool is_privileged = output_of("id -u") == "0\n";
  EXPECT_THAT(steps(std::string(is_privileged ? "setpriv --bounding-set -net_admin " : "") +
                    "wavebrook receive --listen 127.0.0.1:$A -o out.mkv --timeout 0.1 "
                    "--receive-buffer 1000000000 2>&1 || true"),
              HasSubstr("net.core.rmem_max"));
}

}  // namespace
}  // namespace wavebrook::test
