<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout belongs to the formatter. These rules cover what it cannot see. -->
<module name="Checker">
  <module name="FileLength">
    <property name="max" value="500"/>
  </module>
  <!-- Open MPI's bindings dictate the size of these classes and the spelling of names such as MPI.Init. -->
  <module name="SuppressionSingleFilter">
    <property name="files" value="/main/java/mpi/(Comm|Intracomm|MPI|Win)\.java$"/>
    <property name="checks" value="FileLength"/>
  </module>
  <module name="SuppressionSingleFilter">
    <property name="files" value="/main/java/mpi/MPI\.java$"/>
    <property name="checks" value="MethodName|ConstantName"/>
  </module>
  <!-- So does MPJ Express for its API. -->
  <module name="SuppressionSingleFilter">
    <property name="files" value="/main/java/io/rondo/mpj/"/>
    <property name="checks" value="MethodName|MemberName|TypeName"/>
  </module>

  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="IllegalImport"/>
    <module name="RedundantImport"/>

    <module name="ConstantName"/>
    <module name="LocalVariableName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="PackageName"/>
    <module name="ParameterName"/>
    <module name="TypeName"/>

    <module name="ArrayTypeStyle"/>
    <module name="DefaultComesLast"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="ModifierOrder"/>
    <module name="NeedBraces"/>
    <module name="OneTopLevelClass"/>
    <module name="OuterTypeFilename"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="SimplifyBooleanReturn"/>
    <module name="StringLiteralEquality"/>
    <module name="UpperEll"/>

    <module name="MethodLength">
      <property name="max" value="80"/>
    </module>
    <module name="TodoComment">
      <property name="format" value="\b(TODO|FIXME)\b"/>
    </module>
  </module>
</module>
