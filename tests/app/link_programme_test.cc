// A link with all of a programme, with a key, and with nobody to watch it. All is on loopback.
#include "tests/support/link_steps.h"

namespace wavebrook::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Programme : public LinkSteps {
 protected:
  // Every channel has its own noise. The tracks are 5.1, stereo and mono.
  void SetUp() override {
    make(
        R"(noise() { echo -f lavfi -i "aevalsrc=$(seq -s '|' -f 'sin(%g*t*t)/2' $1 100 $2):s=$3:c=$4"; }
        ff $V $(noise 1100 1600 48000 '5.1(side)') $(noise 2100 2200 44100 stereo) $(noise 3100 3100 48000 mono) \
          -map 0 -map 1 -map 2 -map 3 -t 1 -pix_fmt yuv420p -c:v ffv1 -c:a pcm_s24le -timecode 10:00:00:20 in.mov
        ff -i in.mov -map 0:v -map 0:a:2 -c copy mono.mov -map 0:v -c copy mute.mov
        wavebrook encode mute.mov -q --wavelet dd137 -o sent.vc2; wavebrook generate key -o link.key)");
  }
  std::string sound_of(const std::string& name, int track = 0) const {
    return output_of(
        fmt::format("ffmpeg -v error -i {} -map 0:a:{} -f s24be - | md5sum", name, track));
  }
  void expect_all_tracks(const std::string& name) const {
    for (int track = 0; track < 3; ++track)
      EXPECT_EQ(sound_of(name, track), sound_of("in.mov", track)) << name << track;
  }
};

TEST_F(Programme, ComesWholeWithoutAnyOption) {
  steps("receive $A 25 out.mov --strict; wavebrook send in.mov --strict --to 127.0.0.1:$A; finish");
  expect_all_tracks("out.mov");
  EXPECT_THAT(ffprobe("out.mov", "stream=channel_layout", "-select_streams a:0"),
              HasSubstr("5.1(side)"));
  EXPECT_THAT(ffprobe("out.mov", "stream_tags=timecode", "-select_streams v"),
              HasSubstr("10:00:00:20"));
}

TEST_F(Programme, GstreamerGetsEachChannelAtItsSpeaker) {
  steps(R"(wavebrook send in.mov --frames 1 --to 127.0.0.1:$A --sdp link.sdp
      # The manual advises this, as no one name gives FFmpeg's order in both old and new versions.
      if pkg-config --atleast-version 1.28 gstreamer-1.0; then sed -i s/DV.LRLsRsCS/DV.LmixRmixTWoQ1Q2/ link.sdp; fi
      take() {
        read -r rate channels order < <(tr -d '\r' <link.sdp | sed -nE "s/^a=(rtpmap:$1 L24.|fmtp:$1 channel-order=)//p" | tr '/\n' '  '; echo)
        echo "udpsrc address=127.0.0.1 port=$((A + 6 + 2 * ($1 - 97))) buffer-size=4000000 num-buffers=$2" \
          "caps=application/x-rtp,media=audio,encoding-name=L24,clock-rate=$rate,channels=$channels,channel-order=\"$order\"" \
          "! rtpL24depay ! audio/x-raw${3:-} ! audioconvert dithering=none ! audio/x-raw,format=S24LE ! wavenc ! filesink location=$1.wav"
      }
      # The pipeline runs only if the first track has the speakers of 5.1.
      gst $(take 97 1000 ',channel-mask=(bitmask)0xc0f') $(take 98 1003) $(take 99 1000)
      wavebrook send in.mov --to 127.0.0.1:$A; wait $gst)");
  for (int track = 0; track < 3; ++track)
    EXPECT_EQ(sound_of(fmt::format("{}.wav", 97 + track)), sound_of("in.mov", track));
  EXPECT_THAT(output_of("cat link.sdp"), HasSubstr("a=ptime:1\r\n"));
}

TEST_F(Programme, ParityMendsEncryptedSoundAndVideo) {
  steps(R"(receive $B 25 out.mkv --key link.key --latency 500 --strict
      relay $A $B --loss 0.02 --loses-all --between 20 100
      wavebrook send mono.mov --key link.key --fec 5x5 --to 127.0.0.1:$A; finish)");
  EXPECT_EQ(sound_of("out.mkv"), sound_of("mono.mov"));
  EXPECT_GT(json_in("out.mkv.json")["packets_repaired"], 4);
  EXPECT_EQ(run("wavebrook verify --strict out.mkv").status, 0);
}

TEST_F(Programme, StrangersAreCountedAndDisturbNothing) {
  steps(R"(wavebrook generate key >other.key
      send() { wavebrook send "$@" --to 127.0.0.1:$A --json; }
      receive $A 25 out.mkv --key link.key --strict
      send mute.mov --frames 3 >plain.json; send mute.mov --frames 2 --key other.key >other.json
      send in.mov --key link.key >sent.json; finish)");
  expect_all_tracks("out.mkv");
  EXPECT_EQ(pictures_of("out.mkv"), pictures_of("sent.vc2"));
  const int reports = 1;
  EXPECT_EQ(json_in("out.mkv.json")["packets_rejected"],
            json_in("plain.json")["packets"].get<int>() +
                json_in("other.json")["packets"].get<int>() + reports);
  EXPECT_EQ(run("grep -f link.key *.json *.log").status, 1);
}

TEST_F(Programme, GstreamerAndWeDecryptEachOther) {
  const std::string elements = R"(key=$(cat link.key)
      source="udpsrc address=127.0.0.1 port=$A buffer-size=4000000"
      sink="udpsink host=127.0.0.1 port=$B sync=false async=false"
      )";
  // GStreamer must be told the source number, which is the count in this file.
  const std::string counter = "state/wavebrook/sources-" + words_of("uname -n")[0];
  output_of("mkdir -p state/wavebrook");
  write(counter, Bytes{7, 7, 7, 7});
  for (const char* way : {
           R"(receive $B 25 out.vc2 --strict
              gst $source caps="application/x-srtp,ssrc=(uint)$((0x07070707)),srtp-key=(buffer)$key,srtp-cipher=aes-128-gcm,srtp-auth=null,srtcp-cipher=aes-128-gcm,srtcp-auth=null" ! srtpdec ! $sink
              wavebrook send mute.mov --key link.key --to 127.0.0.1:$A)",
           R"(receive $B 25 out.vc2 --strict --key link.key
              gst $source caps=application/x-rtp ! srtpenc key=$key rtp-cipher=aes-128-gcm rtp-auth=null rtcp-cipher=aes-128-gcm rtcp-auth=null ! $sink
              wavebrook send mute.mov --to 127.0.0.1:$A)"}) {
    steps(elements + way + "; finish; kill $gst; wait");
    EXPECT_EQ(pictures_of("out.vc2"), pictures_of("sent.vc2")) << way;
  }
  EXPECT_EQ(read(counter), (Bytes{7 + 64, 7, 7, 7}))
      << "the next sender must get other source numbers";
}

TEST_F(Programme, FfmpegPlaysAKeyedSdpFileThatOnlyItsOwnerReads) {
  EXPECT_EQ(steps(R"(echo $(cat link.key)abcd >link.key; echo old >link.sdp; chmod 644 link.sdp
      send() { wavebrook send in.mov --key link.key --to 127.0.0.1:$A --sdp link.sdp --overwrite "$@"; }
      send --frames 1; stat -c %a link.sdp
      ffmpeg_receive link.sdp $((A + 11)) -map 0:v -f rawvideo out.yuv -map 0:a -c:a pcm_s24le out.mka; send; finish)"),
            "600\n");
  EXPECT_EQ(md5_of("out.yuv"), pictures_of("sent.vc2"));
  expect_all_tracks("out.mka");
}

TEST_F(Programme, BadKeysAndOptionsAreRefusedWithTheCause) {
  const auto error_of = [&](const std::string& command) {
    return steps("! { " + command + "; } 2>&1");
  };
  const std::string send = "wavebrook send mute.mov --to 127.0.0.1:$A --key ";
  const std::string receive = "wavebrook receive --listen 127.0.0.1:$A --timeout 0.1 ";
  EXPECT_THAT(error_of(send + "none.key"), HasSubstr("No such file"));
  EXPECT_THAT(error_of(send + "$(cat link.key)"), Not(HasSubstr(words_of("cat link.key")[0])));
  EXPECT_THAT(error_of("umask 77; head -c 20 link.key >short.key; " + send + "short.key"),
              HasSubstr("too short"));
  EXPECT_THAT(error_of("install -m 644 link.key open.key; " + send + "open.key"),
              HasSubstr("chmod 600"));
  EXPECT_THAT(error_of(send + "link.key --ssrc 1"), HasSubstr("--ssrc"));
  EXPECT_THAT(error_of(send + "link.key --plain"), HasSubstr("either"));
  EXPECT_THAT(error_of("XDG_STATE_HOME=$PWD/link.key " + send + "link.key"),
              HasSubstr("XDG_STATE_HOME"));
  EXPECT_THAT(error_of("wavebrook generate key -o link.key"), HasSubstr("already exists"));
  EXPECT_THAT(error_of(receive + "-o out.mkv --from ::1"), HasSubstr("IPv6"));
  EXPECT_THAT(error_of(receive + "-o out.y4m --segment 1"), HasSubstr("recording"));
  EXPECT_THAT(error_of(receive + "-o out.mkv --segment 0"), HasSubstr("--segment"));
}

TEST_F(Programme, SegmentsLoseNothingAndVerifyAlone) {
  steps(R"(touch part-0002.mkv
      wavebrook receive --listen 127.0.0.1:$A --frames 25 --timeout 20 -o part.mkv --segment 0.4 --strict --json >part.json 2>log &
      receiver=$!
      await 'grep -qs "^{.*packets_lost" log'; wavebrook send in.mov --to 127.0.0.1:$A; finish)");
  const std::vector<std::string> files = {"part-0001.mkv", "part-0003.mkv", "part-0004.mkv"};
  EXPECT_EQ(json_in("part.json")["files"], files);
  const auto joined = [&](const std::string& command) {
    return output_of("for name in part-000[134].mkv; do " + command + "; done | md5sum");
  };
  EXPECT_EQ(joined("wavebrook decode $name -q --strict --raw -o -"), pictures_of("sent.vc2"));
  for (int track = 0; track < 3; ++track)
    EXPECT_EQ(joined(fmt::format("ffmpeg -v error -i $name -map 0:a:{} -f s24be -", track)),
              sound_of("in.mov", track));
  EXPECT_EQ(run("wavebrook verify --strict part-000[134].mkv").status, 0);
  EXPECT_THAT(ffprobe(files[1], "stream_tags=timecode", "-select_streams v"),
              HasSubstr("10:00:01:05"));
}

TEST_F(Programme, ARestartIsMarkedAndItsNewSoundIsKept) {
  steps(R"(receive $A 35 out.mkv; wavebrook send mute.mov --frames 10 --to 127.0.0.1:$A; sleep 0.3
      wavebrook send mono.mov --to 127.0.0.1:$A; finish)");
  EXPECT_EQ(frames_in("out.mkv"), 10);
  EXPECT_EQ(sound_of("out-0002.mkv"), sound_of("mono.mov"));
  const Outcome verified = run("wavebrook verify out-0002.mkv");
  EXPECT_EQ(verified.status, 1);
  EXPECT_THAT(verified.out, HasSubstr("frames missing before frame 0"));
}

}  // namespace
}  // namespace wavebrook::test
