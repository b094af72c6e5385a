# Julia's indexing: each index picks along its own dimension, and one alone counts through them all.

Base.firstindex(::Tensor, d::Integer=1) = 1
Base.lastindex(t::Tensor) = length(t)
Base.lastindex(t::Tensor, d::Integer) = size(t, d)

"Whether an index picks a strided part, which can share the tensor's memory."
isstrided(index) = index isa Union{Integer,Colon} ||
                   index isa AbstractRange{<:Integer} && step(index) > 0

ismask(index) = index isa Union{Tensor,AbstractArray} && eltype(index) === Bool

function inbounds(index, extent)
    index isa Tensor || return checkindex(Bool, Base.OneTo(extent), index)
    ismask(index) && return size(index) == (extent,)
    isindices(index) || throw(ArgumentError("an index cannot hold $(eltype(index))"))
    return isempty(index) || item(minimum(index)) >= 1 && item(maximum(index)) <= extent
end

"The index as a tensor of offsets on the device of `t`."
offsets_along(t, d, ::Colon) = offsets_along(t, d, axes(t, d))
offsets_along(t, d, index::AbstractArray) =
    beside(t, (ismask(index) ? findall(index) : Array{Int}(index)) .- 1)
offsets_along(t, d, index::Tensor) = labels(ismask(index) ? findall(index) : to(index, Int64))

"The arguments of `tn_getitem` for an index along each dimension."
function subscript(t::Tensor, indices::Vector{Any})
    # PyTorch broadcasts index tensors together, so where there are several, each gets dimensions
    # of its own, and so do the slices between them.
    crossed = count(!isstrided, indices) > 1
    items, tensors, taken = Int64[], [], 0
    for (d, index) in enumerate(indices)
        item = if index isa Integer
            (TN_SUBSCRIPT_INDEX, index - 1, 0, 0)
        elseif isstrided(index) && !crossed
            range = index isa Colon ? axes(t, d) : isempty(index) ? (1:0) : index
            (TN_SUBSCRIPT_SLICE, first(range) - 1, last(range), step(range))
        else
            offsets = offsets_along(t, d, index)
            push!(tensors, reshape(offsets, ntuple(_ -> 1, taken)..., size(offsets)...))
            taken += ndims(offsets)
            (TN_SUBSCRIPT_TENSOR, length(tensors) - 1, 0, 0)
        end
        prepend!(items, item)
    end
    return counted(items)..., handles(tensors)...
end

"The tensor to subscript, which `flat` makes a vector for a linear index, and its subscript."
function selection(t::Tensor, @nospecialize(given::Tuple), flat)
    if length(given) == 1 && ismask(given[1]) && size(given[1]) == size(t)
        mask = beside(t, given[1])
        return t, counted(Int64[TN_SUBSCRIPT_TENSOR, 0, 0, 0])..., tensors_in(mask)...
    end
    indices = []
    for index in given
        index isa Bool && throw(ArgumentError("invalid index: $index of type Bool"))
        index isa CartesianIndex ? append!(indices, Tuple(index)) : push!(indices, index)
    end
    if length(indices) == 1 && indices[1] isa Integer && 1 <= indices[1] <= length(t)
        indices = Any[Tuple(CartesianIndices(size(t))[indices[1]])...]
    end
    target = length(indices) == 1 && ndims(t) != 1 ? flat(t, (:,)) : with_ndims(t, length(indices))
    while length(indices) < ndims(target) && size(target, length(indices) + 1) == 1
        push!(indices, 1)
    end
    fits = length(indices) == ndims(target) &&
           all(d -> inbounds(indices[d], size(target, d)), eachindex(indices))
    fits || throw(BoundsError(t, given))
    return target, subscript(target, indices)...
end

Base.getindex(t::Tensor) = item(t)

function Base.getindex(t::Tensor, @nospecialize(indices...))
    part = make(tn_getitem, selection(t, indices, Ops.reshape)...)
    # A tensor with no dimensions picks a view, as an integer does.
    copied = any(index -> index isa Union{Tensor,AbstractArray} && !isstrided(index) &&
                          ndims(index) > 0, indices)
    return copied ? part : Ops.clone(part; memory_format=:contiguous_format)
end

function Base.view(t::Tensor, @nospecialize(indices...))
    all(index -> isstrided(index) || index isa CartesianIndex, indices) || throw(ArgumentError(
        "a view of a tensor takes integers, colons and rising ranges; other indices need a copy"))
    return make(tn_getitem, selection(t, indices, Ops.view)...)
end

Base.maybeview(t::Tensor, indices...) =
    all(isstrided, indices) ? view(t, indices...) : t[indices...]

function Base.setindex!(t::Tensor, value, @nospecialize(indices...))
    attempt(tn_setitem_, selection(t, indices, Ops.view)..., operand(beside(t, value)))
    return t
end

"The left side of `t[indices...] .= value`."
struct Selection
    tensor::Tensor
    indices::Tuple
end

Base.dotview(t::Tensor, indices...) = Selection(t, indices)
