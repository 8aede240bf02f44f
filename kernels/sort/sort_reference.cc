#include "kernels/sort/sort.h"

namespace wavebrook {

Status reference_sort(Stream& stream, const AnyPlane& from, const AnyPlane& to,
                      Buffer& /*scratch*/) {
  copy_plane(stream, from, to);
  with_key_type(to, [&]<class Key>(Key /*zero*/) {
    std::sort(to.as<Key>().data, to.as<Key>().data + to.size.width);
  });
  return {};
}

}  // namespace wavebrook
