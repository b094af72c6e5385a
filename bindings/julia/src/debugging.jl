"""
    Tenon.model_summary(layer, inputs...; batch_size, batch_dim=-1, optimizer_states=2)

Runs a layer forward and backward, and describes it: print the result's `text`, or read its
`parameters` and `total_bytes`. The shapes in it are in PyTorch's order.
"""
function model_summary(layer::Layer, first, rest...; batch_dim::Integer=-1, options...)
    from_start = batch_dim < 0 ? dimension(batch_dim) : ndims(first) + dimension(batch_dim)
    settings = filled(tn_summary_options, (; batch_dim=from_start, options...))
    return make(tn_module_summary, layer, tensors_in((first, rest...))..., settings)
end

path_or_nothing(path) = isempty(path) ? nothing : path

"The path of the first parameter whose gradient holds NaN or an infinity, or `nothing`."
first_nonfinite_grad(layer::Layer) = path_or_nothing(text_of(tn_module_first_nonfinite_grad, layer))

"The path of the first parameter that holds NaN or an infinity, or `nothing`."
first_nonfinite_parameter(layer::Layer) =
    path_or_nothing(text_of(tn_module_first_nonfinite_parameter, layer))

"""
    Tenon.profile(f; record_shapes=false, synchronize=true, max_events) -> Profile

Where this task's time and memory go while `f` runs. The result shows as a table.
"""
function profile(f; options...)
    result = make(tn_profiler_start, filled(tn_profiler_options, options))
    try
        f()
    finally
        call(tn_profiler_stop)
    end
    return result
end

"Runs `f` under a name of its own in the profile, if one is being taken."
function profile_range(f, name::Name)
    call(tn_profiler_range_push, String(name))
    try
        return f()
    finally
        call(tn_profiler_range_pop)
    end
end

"A profile's rows, sorted by `:self_time`, `:total_time`, `:calls` or `:bytes`."
key_averages(profile::Profile; by=:self_time) =
    make(tn_profiler_key_averages, profile, constant(:tn_profile_order, by))

"A profile's first rows as text."
table(profile::Profile; by=:self_time, rows::Integer=-1) =
    text_of(tn_profiler_table, profile, constant(:tn_profile_order, by), rows)

Base.show(io::IO, ::MIME"text/plain", profile::Profile) = print(io, table(profile; rows=20))

"Writes a timeline that Perfetto opens."
export_chrome_trace(path::AbstractString, profile::Profile) =
    call(tn_profiler_export_chrome_trace, profile, path)

"This task's kernel `launches`, `compositions` of missing kernels, and `synchronizations`."
counters() = (; launches=call(tn_kernel_launches), compositions=call(tn_kernel_compositions),
              synchronizations=call(tn_synchronizations))

"How many of the library's objects are alive: all, or of a kind such as `:tensor` or `:module`."
live_objects(kind::Symbol=:none) = tn_live_objects(constant(:tn_kind, kind))

# A warning comes from anywhere, even a finalizer, so the library's thread only queues it.
function queue_warning(message::Cstring, user::CUser)
    queue, guard, signal = rooted(user)::Tuple{Vector{String},Threads.SpinLock,Base.AsyncCondition}
    @lock guard push!(queue, unsafe_string(message))
    ccall(:uv_async_send, Cint, (Ptr{Cvoid},), signal)
    return
end

"""
    Tenon.on_warning(f)

Has a task call `f(message)` soon after each of the library's warnings. With `nothing` they go to
`stderr`, as they do at first.
"""
function on_warning(f)
    queue, guard = String[], Threads.SpinLock()
    signal = Base.AsyncCondition(_ -> foreach(f, @lock guard splice!(queue, eachindex(queue))))
    call(tn_set_warning_handler, @callback(queue_warning, Cvoid), held((queue, guard, signal))...)
end

on_warning(::Nothing) = call(tn_set_warning_handler, C_NULL, C_NULL, C_NULL)
