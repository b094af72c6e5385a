# Other libraries' memory and streams, and the user's own GPU code.

"""
    Tenon.to_dlpack(t; stream=nothing) -> Ptr{Cvoid}

Lends a tensor's memory as a `DLManagedTensorVersioned`, until its deleter is called. The shape
there is PyTorch's.
"""
to_dlpack(t::Tensor; stream=nothing) = call(tn_to_dlpack, t, stream)

"""
    Tenon.unsafe_from_dlpack(managed::Ptr; stream=nothing) -> Tensor

A tensor over the memory of a `DLManagedTensorVersioned`, which it takes over unless it throws.
"""
function unsafe_from_dlpack(managed::Ptr; stream=nothing)
    t = own(call(tn_from_dlpack, managed, stream))
    watch(device(t))
    return t
end

"Wraps a vendor's own stream, which must outlive its use."
unsafe_stream(native::Ptr, device=nothing) =
    make(tn_stream_from_native, native, device_argument(device))

"The vendor's own handle of a stream."
native_stream(stream::Stream) = call(tn_stream_native, stream)

# The address is on the tensor's device, and lasts under `GC.@preserve t`.
Base.pointer(t::Tensor) = Ptr{eltype(t)}(call(tn_data_ptr, t))

"Tells autograd and other streams that foreign code has written the tensor."
mark_written!(t::Tensor) = (call(tn_mark_written, t); t)

"""
    Tenon.Kernel(source, name; block, device=default_device())

Compiles the `__global__` function `name` for a GPU, with blocks of one to three extents. Launch it
as `kernel(arguments...; grid, shared_bytes=0)`, with contiguous tensors, numbers and `nothing`.
"""
Kernel(source::AbstractString, name::Name; block, device=nothing) =
    make(tn_user_kernel_compile, source, String(name), integers(block)..., device_argument(device))

(kernel::Kernel)(arguments...; grid, shared_bytes::Integer=0) =
    call(tn_user_kernel_launch, kernel, integers(grid)..., tensors_in(arguments)..., shared_bytes)
