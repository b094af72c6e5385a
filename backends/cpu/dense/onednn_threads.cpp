#include "dense/onednn_threads.h"

#if DNNL_CPU_RUNTIME == DNNL_RUNTIME_THREADPOOL

#include <oneapi/dnnl/dnnl_threadpool.h>

#include <oneapi/dnnl/dnnl_threadpool_iface.hpp>

#include "runtime/pool.h"

namespace {

/* No method is marked `override`: the interface of early oneDNN 3 lacks `wait`, and compilers
 * warn if only some are. */
class SharedPool final : public dnnl::threadpool_interop::threadpool_iface {
 public:
  explicit SharedPool(int threads) : threads_(threads) {}

  int get_num_threads() const {
    return threads_;
  }

  bool get_in_parallel() const {
    return cpu_in_parallel();
  }

  uint64_t get_flags() const {
    return 0; /* synchronous */
  }

  void parallel_for(int pieces, const std::function<void(int, int)> &body) {
    auto run = [&](int64_t piece) { body(static_cast<int>(piece), pieces); };
    cpu_parallel(
        pieces,
        [](void *context, int64_t piece) { (*static_cast<decltype(run) *>(context))(piece); },
        &run);
  }

  void wait() {}

 private:
  int threads_;
};

} // namespace

dnnl_status_t onednn_with_threads(dnnl_engine_t engine, int threads, onednn_work *work,
                                  void *data) {
  SharedPool pool(threads);
  dnnl_stream_t stream = nullptr;
  int previous = 0;
  dnnl_threadpool_interop_get_max_concurrency(&previous);
  dnnl_threadpool_interop_set_max_concurrency(threads);
  dnnl_status_t status = dnnl_threadpool_interop_stream_create(&stream, engine, &pool);
  if (status == dnnl_success) status = work(stream, data);
  dnnl_stream_destroy(stream);
  dnnl_threadpool_interop_set_max_concurrency(previous);
  return status;
}

#else

/* Weak, so that they bind to whichever OpenMP runtime oneDNN brought, if any. */
extern "C" __attribute__((weak)) int omp_get_max_threads();
extern "C" __attribute__((weak)) void omp_set_num_threads(int);

dnnl_status_t onednn_with_threads(dnnl_engine_t engine, int threads, onednn_work *work,
                                  void *data) {
  const int previous = omp_get_max_threads ? omp_get_max_threads() : 0;
  if (previous) omp_set_num_threads(threads);
  dnnl_stream_t stream = nullptr;
  dnnl_status_t status = dnnl_stream_create(&stream, engine, dnnl_stream_default_flags);
  if (status == dnnl_success) status = work(stream, data);
  dnnl_stream_destroy(stream);
  if (previous) omp_set_num_threads(previous);
  return status;
}

#endif
