name: ROS 2 Jazzy

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  run: # with Gazebo's Python bindings, which Jazzy from apt lacks
    runs-on: ubuntu-24.04
    container:
      image: python:3.11-bookworm
      options: --shm-size=2g
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
  colcon:
    runs-on: ubuntu-24.04
    container:
      image: ros:jazzy
      options: --shm-size=2g
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/follower
      - name: Install dependencies
        run: |
          apt-get update
          apt-get install -y python3-venv ros-jazzy-irobot-create-msgs ros-jazzy-kobuki-ros-interfaces ros-jazzy-vision-msgs
          rosdep update
          rosdep install -y --from-paths src --ignore-src --skip-keys "python3-onnxruntime-pip python3-rosbags-pip"
          python3 -m venv --system-site-packages venv
          touch venv/COLCON_IGNORE
          venv/bin/pip install "numpy<2" "setuptools<80" -r src/follower/requirements.txt
          venv/bin/pip install "numpy<2" "setuptools<80" "dask[distributed]" torch
          venv/bin/pip install --no-deps pyrvo==0.4.3
      - name: Build and test
        run: |
          # shellcheck disable=SC1091
          source /opt/ros/jazzy/setup.bash
          venv/bin/python -m colcon build
          # shellcheck disable=SC1091
          source install/setup.bash
          export PYTHONPATH="$PWD/venv/lib/python3.12/site-packages:$PYTHONPATH"
          venv/bin/python -m colcon test --executor sequential --return-code-on-test-failure --event-handlers console_direct+
