! ROCTx for Fortran 2003 on. Compile this file with the program, and link -lrocprofiler-sdk-roctx.
! Names are ordinary strings: trailing blanks are dropped, and the terminator is added here.
module roctx
  use, intrinsic :: iso_c_binding, only: c_char, c_int, c_int64_t, c_null_char
  implicit none
  private

  ! The kind of the ids of ranges and threads.
  integer, parameter, public :: roctx_id_kind = c_int64_t

  ! As in C, with results.
  public :: roctxMark, roctxRangePush, roctxRangePop, roctxRangeStart, roctxRangeStop
  public :: roctxProfilerPause, roctxProfilerResume, roctxNameOsThread, roctxNameHipDevice
  public :: roctxGetThreadId
  ! Subroutines, for callers with no use for the level.
  public :: roctx_push, roctx_pop

  interface
    function roctxRangePop() bind(c, name="roctxRangePop") result(level)
      import
      integer(c_int) :: level
    end function

    subroutine roctxRangeStop(id) bind(c, name="roctxRangeStop")
      import
      integer(c_int64_t), value :: id
    end subroutine

    function roctxGetThreadId(tid) bind(c, name="roctxGetThreadId") result(status)
      import
      integer(c_int64_t), intent(out) :: tid
      integer(c_int) :: status
    end function

    subroutine c_mark(message) bind(c, name="roctxMarkA")
      import
      character(kind=c_char), intent(in) :: message(*)
    end subroutine

    function c_push(message) bind(c, name="roctxRangePushA") result(level)
      import
      character(kind=c_char), intent(in) :: message(*)
      integer(c_int) :: level
    end function

    function c_start(message) bind(c, name="roctxRangeStartA") result(id)
      import
      character(kind=c_char), intent(in) :: message(*)
      integer(c_int64_t) :: id
    end function

    function c_pause(tid) bind(c, name="roctxProfilerPause") result(status)
      import
      integer(c_int64_t), value :: tid
      integer(c_int) :: status
    end function

    function c_resume(tid) bind(c, name="roctxProfilerResume") result(status)
      import
      integer(c_int64_t), value :: tid
      integer(c_int) :: status
    end function

    function c_name_thread(name) bind(c, name="roctxNameOsThread") result(status)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int) :: status
    end function

    function c_name_device(name, device) bind(c, name="roctxNameHipDevice") result(status)
      import
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: device
      integer(c_int) :: status
    end function
  end interface

contains

  ! All are recursive, so that no compiler keeps their variables in memory that threads share.

  recursive subroutine roctxMark(message)
    character(*), intent(in) :: message
    call c_mark(trim(message)//c_null_char)
  end subroutine

  recursive function roctxRangePush(message) result(level)
    character(*), intent(in) :: message
    integer(c_int) :: level
    ! A short name skips the allocation that trim and // would each make.
    character(128) :: buffer
    integer :: length

    length = len_trim(message)
    if (length < len(buffer)) then
      buffer(:length) = message(:length)
      buffer(length + 1:length + 1) = c_null_char
      level = c_push(buffer)
    else
      level = c_push(message(:length)//c_null_char)
    end if
  end function

  recursive subroutine roctx_push(message)
    character(*), intent(in) :: message
    integer(c_int) :: level
    level = roctxRangePush(message)
  end subroutine

  recursive subroutine roctx_pop()
    integer(c_int) :: level
    level = roctxRangePop()
  end subroutine

  recursive function roctxRangeStart(message) result(id)
    character(*), intent(in) :: message
    integer(roctx_id_kind) :: id
    id = c_start(trim(message)//c_null_char)
  end function

  ! With no thread, these two act on the whole process.
  recursive function roctxProfilerPause(tid) result(status)
    integer(roctx_id_kind), intent(in), optional :: tid
    integer(c_int) :: status
    status = c_pause(thread_or_all(tid))
  end function

  recursive function roctxProfilerResume(tid) result(status)
    integer(roctx_id_kind), intent(in), optional :: tid
    integer(c_int) :: status
    status = c_resume(thread_or_all(tid))
  end function

  recursive function roctxNameOsThread(name) result(status)
    character(*), intent(in) :: name
    integer(c_int) :: status
    status = c_name_thread(trim(name)//c_null_char)
  end function

  recursive function roctxNameHipDevice(name, device) result(status)
    character(*), intent(in) :: name
    integer(c_int), intent(in) :: device
    integer(c_int) :: status
    status = c_name_device(trim(name)//c_null_char, device)
  end function

  recursive function thread_or_all(tid) result(chosen)
    integer(roctx_id_kind), intent(in), optional :: tid
    integer(roctx_id_kind) :: chosen
    chosen = 0
    if (present(tid)) chosen = tid
  end function

end module
