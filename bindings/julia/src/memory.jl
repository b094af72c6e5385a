# Julia's collector sees a tensor as a few bytes, so it would hardly ever run. Each new handle
# therefore compares the library's own counters with a limit, and starts a collection past it.

const LEAST_SLACK = 32 * 2^20   # bytes of garbage that are never worth a collection
const MOST_HANDLES = 2^14       # between collections, since each holds uncounted records of graphs

mutable struct Pressure
    @atomic devices::Vector{String}  # the full name of each that has been used
    @atomic names::Vector{String}    # every name that one has gone by
    @atomic handles::Int             # made since the last collection
    @atomic live::Int                # the bytes in use after it
    @atomic limit::Int               # the bytes in use at which to collect
    @atomic full_limit::Int          # and at which to collect old objects too
    @atomic ceiling::Int             # the bytes at which memory is known to run out
    @atomic collecting::Bool
end

const PRESSURE = Pressure(["cpu"], ["cpu"], 0, 0, LEAST_SLACK, 4LEAST_SLACK, typemax(Int), false)

"Counts a device's memory from now on."
function watch(name::String)
    name in (@atomic PRESSURE.names) && return
    @atomic PRESSURE.devices ∪ [text_of(tn_device_name, name)]
    @atomic PRESSURE.names ∪ [name]
    return
end

function bytes_in_use(cx::Context)
    bytes = 0
    for device in @atomic PRESSURE.devices
        bytes += tn_memory_allocated(cx, device)
    end
    return bytes
end

function track(handle::Handle)
    cx = context()
    temporaries = cx.scope
    handle isa Tensor && !isnothing(temporaries) && push!(temporaries, handle)
    handles = @atomic :monotonic PRESSURE.handles += 1
    if handles > MOST_HANDLES || bytes_in_use(cx) > @atomic :monotonic PRESSURE.limit
        collect_garbage(cx)
    end
end

"As `call`, for backward, which needs the most memory of a step and cannot be tried again."
function call_with_room(f::F, arguments::Vararg{Any,N}) where {F,N}
    cx = context()
    if isnothing(cx.scope) && bytes_in_use(cx) > (@atomic PRESSURE.live) + LEAST_SLACK
        collect_garbage(cx)
    end
    return call(f, arguments...)
end

# Close to the ceiling, most of the room is left for backward.
function limit_above(bytes, slack)
    ceiling = @atomic PRESSURE.ceiling
    return bytes + (bytes < ceiling ? min(slack, max((ceiling - bytes) ÷ 4, ceiling ÷ 32)) : slack)
end

@noinline function collect_garbage(cx::Context; full=false)
    (@atomicswap PRESSURE.collecting = true) && !full && return
    try
        full || GC.gc(false)
        if full || bytes_in_use(cx) > @atomic PRESSURE.full_limit
            GC.gc(true)
            live = bytes_in_use(cx)
            @atomic PRESSURE.full_limit = limit_above(live, max(4LEAST_SLACK, live))
        end
        live = @atomic PRESSURE.live = bytes_in_use(cx)
        @atomic PRESSURE.limit = limit_above(live, max(LEAST_SLACK, live ÷ 2))
        @atomic PRESSURE.handles = 0
    finally
        @atomic PRESSURE.collecting = false
    end
    return
end

"Throws the context's error unless a collection frees memory, and returns what was in use."
@noinline function make_room(cx::Context)
    out_of_memory = tn_error_code(cx) == TN_ERROR_MEMORY
    error = take_error(cx)
    out_of_memory || throw(error)
    before = bytes_in_use(cx)
    GC.gc(true)
    bytes_in_use(cx) < before || throw(error)
    return before
end

function lower_ceiling(cx::Context, bytes)
    @atomic PRESSURE.ceiling = bytes
    live = bytes_in_use(cx)
    @atomic PRESSURE.limit = limit_above(live, LEAST_SLACK)
    @atomic PRESSURE.full_limit = limit_above(live, 4LEAST_SLACK)
    return
end

"""
    scope(f)

Runs `f`, and then releases every tensor that this task made meanwhile, except those that `f`
returns (alone, or in tuples, arrays and dictionaries) or has passed to [`keep`](@ref).

Memory stays bounded without it. With it, each step reuses the memory of the last, and the collector
has nothing to do.
"""
function scope(f)
    cx = context()
    outer, temporaries = cx.scope, []
    cx.scope = temporaries
    try
        result = f()
        each_tensor(result) do t
            forget!(temporaries, t) && !isnothing(outer) && push!(outer, t)
        end
        return result
    finally
        cx.scope = outer
        foreach(t -> release!(t::Tensor), temporaries)
    end
end

"""
    keep(t) -> Tensor

The same tensor, as a value that no [`scope`](@ref) releases.
"""
keep(t::Tensor) = wrap(Ptr{tn_tensor}(tn_retain(t)))

function forget!(temporaries, t)
    place = findlast(other -> other === t, temporaries)
    isnothing(place) || deleteat!(temporaries, place)
    return !isnothing(place)
end

each_tensor(f, t::Tensor) = f(t)
each_tensor(f, many::Union{Tuple,NamedTuple,AbstractArray,AbstractDict,Pair}) =
    eltype(many) <: Number || foreach(part -> each_tensor(f, part), many)
each_tensor(f, other) = nothing
