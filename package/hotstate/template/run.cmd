@echo off
rem Starts the plugin's hooks on Windows, with the first supported Python that is found.
rem A name may be missing, old or a Store stub. Each of those fails before it reads the event.
setlocal
rem The current folder is the project, which an agent can write.
set NoDefaultCurrentDirectoryInExePath=1
set HOTSTATE_LAUNCHER=py -3
py -3 -I -S -B "%~dp0run.py" %* 2>nul
if %errorlevel%==0 exit /b 0
set HOTSTATE_LAUNCHER=python
python -I -S -B "%~dp0run.py" %* 2>nul
if %errorlevel%==0 exit /b 0
set HOTSTATE_LAUNCHER=python3
python3 -I -S -B "%~dp0run.py" %* 2>nul
if %errorlevel%==0 exit /b 0
if not "%2"=="SessionStart" if not "%2"=="UserPromptSubmit" exit /b 0
if exist AI_MEMORY_* echo {"systemMessage": "hotstate found no Python 3.11 or later, so project memory is not loaded."}
exit /b 0
