@echo off
rem The relevo command of the packaged app. It starts again after a crash, as relevo.sh does.
setlocal
set ELECTRON_RUN_AS_NODE=
set RELEVO_CRASHED=
set restarts=1
if "%~1"=="build" set restarts=@BUILD_RESTARTS@
:start
"%~dp0..\Relevo.exe" --log-level=3 %RELEVO_ELECTRON_FLAGS% -- %*
set status=%ERRORLEVEL%
rem An exception gives a negative status. So does Ctrl-C, which is no crash.
if %status% GEQ 0 exit /b %status%
if %status%==-1073741510 exit /b 130
echo Relevo crashed: Electron ended with %status%. 1>&2
if %restarts%==0 exit /b %status%
set /a restarts-=1
set RELEVO_CRASHED=1
goto start
