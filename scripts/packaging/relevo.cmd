@echo off
rem The relevo command of the packaged app.
setlocal
set ELECTRON_RUN_AS_NODE=
"%~dp0..\Relevo.exe" --log-level=3 %RELEVO_ELECTRON_FLAGS% -- %*
exit /b %ERRORLEVEL%
