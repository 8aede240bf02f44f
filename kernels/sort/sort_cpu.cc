#include <hwy/contrib/sort/vqsort.h>

#include "kernels/sort/sort.h"

namespace wavebrook {

Status cpu_sort(Stream& stream, const AnyPlane& from, const AnyPlane& to, Buffer& /*scratch*/) {
  thread_local const hwy::Sorter sorter;
  copy_plane(stream, from, to);
  with_key_type(to, [&]<class Key>(Key /*zero*/) {
    sorter(to.as<Key>().data, to.size.width, hwy::SortAscending());
  });
  return {};
}

}  // namespace wavebrook
