# Julia values that C holds, and Julia code that C calls.

"A value as a user pointer. From when C gets it until C destroys it, it is safe from the collector."
mutable struct Root
    const value::Any
end

const ROOTS = Base.IdSet{Root}()

# Destructors run inside finalizers, which must not switch tasks. A spin lock never does, and it
# holds off its own thread's finalizers, so none can wait for the code that it interrupted.
const ROOTS_LOCK = Threads.SpinLock()

# Rooting at the last moment leaves nothing behind if an earlier argument is refused.
function Base.unsafe_convert(::Type{Ptr{Cvoid}}, root::Root)
    @lock ROOTS_LOCK push!(ROOTS, root)
    return pointer_from_objref(root)
end

root_at(user::Ptr{Cvoid}) = unsafe_pointer_to_objref(user)::Root
rooted(user::Ptr{Cvoid}) = root_at(user).value

function unroot(user::Ptr{Cvoid})
    user == C_NULL || @lock ROOTS_LOCK delete!(ROOTS, root_at(user))
    return
end

# The address tells our payloads and layers from those of other languages, so there is only one.
@noinline unroot_pointer() = @cfunction(unroot, Cvoid, (Ptr{Cvoid},))

"The user pointer and the destructor by which C holds a value."
held(@nospecialize(value)) = Root(value), unroot_pointer()

"""
    answer(body, cx, failed)

Runs the body of a callback with `cx` as this task's context. If it throws, the exception becomes
that context's error, and the result is `failed`.
"""
function answer(@nospecialize(body), cx::Ptr{tn_context}, @nospecialize(failed))
    task, storage = current_task(), task_local_storage()
    outer = get(storage, :tenon_context, nothing)
    outer isa Context && outer.pointer == cx || (storage[:tenon_context] = Context(cx))
    sticky, task.sticky = task.sticky, true  # the C frames below must stay on their thread
    try
        return body()
    catch error
        tn_error_set(cx, TN_ERROR_USER, "Julia threw $(nameof(typeof(error)))", held(error)...)
        return failed
    finally
        task.sticky = sticky
        storage[:tenon_context] = outer
    end
end

"As `answer`, for a callback that returns a handle."
answer_handle(@nospecialize(body), cx) =
    answer(() -> tn_retain(body()), cx, Ptr{tn_handle}(0))::Ptr{tn_handle}

"As `answer`, for a callback that returns a list or None. One value alone is a list of it."
function answer_list(@nospecialize(body), cx)
    return answer_handle(cx) do
        result = body()
        isnothing(result) && return nothing
        several = result isa Union{Tuple,NamedTuple} ||
                  result isa AbstractVector && !(eltype(result) <: Number)
        return list(Any[operand(each) for each in (several ? result : (result,))])
    end
end

"A callback's array of tensors, numbers and None."
arguments_at(items::Ptr{Ptr{tn_handle}}, count) =
    Any[borrow(unsafe_load(items, i)) for i in 1:count]

one_or_tuple(values) = length(values) == 1 ? values[1] : Tuple(values)

"The address of a callback, with the types of its one method."
macro callback(f, result)
    method = only(methods(getglobal(__module__, f)))
    return esc(:(@cfunction($f, $result, ($(fieldtypes(method.sig)[2:end]...),))))
end

const CContext = Ptr{tn_context}
const CHandle = Ptr{tn_handle}
const CArray = Ptr{Ptr{tn_handle}}
const CUser = Ptr{Cvoid}
