program with_module
  use roctx
  implicit none
  character(300) :: name
  integer(roctx_id_kind) :: id, tid
  integer :: level, status

  name = "padded"
  call roctx_push(name)
  level = roctxRangePush(repeat("x", 127))
  level = roctxRangePush(repeat("y", 128)//"  ")
  print "(i0)", level
  id = roctxRangeStart(name(:3))
  call roctxMark(" leading blank ")
  call roctxRangeStop(id)
  level = roctxRangePop()
  level = roctxRangePop()
  call roctx_pop()

  status = roctxNameOsThread("boss  ") + roctxNameHipDevice("gpu ", 2) + roctxGetThreadId(tid)
  status = status + roctxProfilerPause(tid)
  call roctxMark("paused")
  status = status + roctxProfilerResume()
  call roctx_push("")
  call roctx_pop()
  print "(i0)", status
end program
